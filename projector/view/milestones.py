"""The commits, pushes and pull requests of the story."""

import re
from collections.abc import Iterator

from projector.base.text import joined, keep_start
from projector.model.notes import Step
from projector.shell import git_output
from projector.shell.effects import Effect
from projector.shell.parts import parts_with
from projector.shell.verdicts import Status, Verdict
from projector.view.commands import MOST_READ, commands_in, effects, has_failed, mark, row
from projector.view.facts import Style
from projector.view.fates import commits, place_of_commit
from projector.view.fit import WHOLE, Item, Rank

_RECENT = 4
_PROGRAMS = r"\b(?:git|gt|jj|gh|glab)\b"
# As in: commit -am "Stop stacking", and: commit -m "$(cat <<'EOF'⏎Stop stacking
_GIVEN = r"""(?x) \bcommit\ [^;&|"'<]{0,200}?
    (?: -\w*m\ ?(?: "\$\(cat\ <<-?\W*\w+\W*?\s+([^\n…]+) | "([^"\n…]+) | '([^'\n…]+) )
      | <<-?\W*\w+.*\n(.+) )
"""


def milestones(steps: list[Step], branch: str, style: Style) -> Iterator[tuple[int, Item]]:
    """Each with its line, in order. `branch` is the one that the view names for the session."""
    candidates = [step for step in commands_in(steps) if re.search(_PROGRAMS, step.target)]
    latest = set(map(id, candidates[-MOST_READ:]))
    found = [s for s in candidates if s.commit or (id(s) in latest and _is_milestone(s))]
    for age, step in zip(reversed(range(len(found))), found, strict=True):
        rank = Rank.CONTEXT if age < _RECENT or step.pull_request else Rank.WHOLE_WORDS
        for item in _items(step, branch, style, rank, is_last=age == 0):
            item.age, item.is_nested = age, True
            if step.rewound:
                item.label = joined(" ", "(rewound, but it ran)", item.label)
            yield step.line, item


def _is_milestone(step: Step) -> bool:
    tries = not effects(step).isdisjoint({Effect.COMMITS, Effect.PUSHES})
    return step.status is not Status.REJECTED and (tries or bool(step.pull_request))


def _items(step: Step, branch: str, style: Style, rank: Rank, is_last: bool) -> Iterator[Item]:
    for text in _commits(step, branch):
        yield Item(text, {rank: WHOLE}, noun="commit")
    if has_failed(step) or step.status not in (Status.OK, Status.UNKNOWN):
        if is_last or step.push_line:
            yield row(step, style, rank if is_last else Rank.DETAIL)
    elif pushes := parts_with(Effect.PUSHES, step.target):
        outcome = "[ok]" if git_output.push_line(step.push_line)[1] else mark(step)
        command = keep_start(pushes[-1].plainly, 70)
        if pushes[-1].folder:
            command += f" (in {keep_start(pushes[-1].folder, 50)})"
        yield Item(command, {rank if is_last else Rank.DETAIL: WHOLE}, outcome or "Ran")
    if step.pull_request:
        yield Item(f"Pull request {step.pull_request}", {rank: WHOLE})


def _commits(step: Step, branch: str) -> Iterator[str]:
    if not commits(step):
        return
    ids, folder = step.commit.split(), place_of_commit(step)
    place = f"in {keep_start(folder, 60)}" if folder else ""
    amends = "(amended)" if "--amend" in step.target else ""
    given = subjects_in(step.target)
    printed = {
        line["id"]: line for line in git_output.commits_in(step.commit_lines, f" log {step.target}")
    }
    for number, commit in enumerate(ids):
        subject = given[number] if len(given) == len(ids) else ""
        where = place
        if line := printed.get(commit):
            subject, on = line["subject"], line.groupdict().get("branch")
            if not place and on not in (None, branch, "detached"):
                where = f"on {on}"
        yield joined(" ", "Commit", commit, _quoted(subject), where, amends)
    for subject in given or [""] if not ids else ():
        if is_confirmed(step):
            yield joined(" ", "Commit", _quoted(subject) or "made", place, amends)
        else:
            yield joined(" ", "Ran git commit", _quoted(subject), place, "(outcome not confirmed)")


def subjects_in(command: str) -> list[str]:
    """As far as the command has them: a bundle may have cut one."""
    return ["".join(groups) for groups in re.findall(_GIVEN, command)]


def is_confirmed(step: Step) -> bool:
    """Whether a commit that printed no id is known to have been made."""
    is_vouched = all(part.is_vouched for part in parts_with(Effect.COMMITS, step.target))
    is_whole = bool(step.folder)  # as the notes have it, with any pipe that hid its status
    return step.verdict is Verdict.PASSED or (is_whole and is_vouched and not step.status)


def _quoted(subject: str) -> str:
    return f'"{keep_start(subject.strip(), 90)}"' if subject.strip() else ""
