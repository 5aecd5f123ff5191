"""The commits, pushes and pull requests of the story."""

import re
from collections.abc import Iterator

from projector.bundle.paths import relative
from projector.notes.model import Step
from projector.shell.effects import Effect, parts_with
from projector.text import joined, keep_start
from projector.view.commands import commands_in, has_failed, is_milestone
from projector.view.fit import WHOLE, Item, Rank

_RECENT = 4
_MOST_READ = 300
_PROGRAMS = r"\b(?:git|gt|jj|gh|glab)\b"
# As in "[main 12c48f6] Stop stacking", and in a log, "12c48f6 (HEAD -> main) Stop stacking".
_PRINTED = r"""(?xm)
    ^(?: \[ (?P<branch>\S+) [^\]\n]*? \ {0}\] | {0} (?:\ \(HEAD[^)\n]*\))? ) \ (?P<subject>.+)
"""
# As in: commit -am "Stop stacking", and: commit -m "$(cat <<'EOF'⏎Stop stacking
_GIVEN = r"""\bcommit [^;&|"']{0,200}?-\w*m ?["'](?:\$\(cat <<-?\W*\w+\W*?\s+)?([^"'\n…]+)"""


def milestones(steps: list[Step], branch: str) -> Iterator[tuple[int, Item]]:
    """Each with its line. `branch` is the one that the view names for the session."""
    candidates = [step for step in commands_in(steps) if re.search(_PROGRAMS, step.target)]
    found = [step for step in candidates[-_MOST_READ:] if is_milestone(step)]
    for age, step in enumerate(reversed(found)):
        opened = f"Pull request {step.pull_request}" if step.pull_request else ""
        text = joined("; ", _commit(step, branch), _push(step), opened)
        rank = Rank.CONTEXT if age < _RECENT or opened else Rank.WHOLE_WORDS
        label = "(rewound, but it ran)" if step.rewound else ""
        yield step.line, Item(text, {rank: WHOLE}, label, age=age, is_nested=True)


def _commit(step: Step, branch: str) -> str:
    """Of several in one command, the last."""
    commits = parts_with(Effect.COMMITS, step.target)
    if not step.commit and (not commits or step.status):
        return ""
    if not step.commit and step.reports_failure:
        return "[its output reports a failure] git commit"
    printed = re.search(_PRINTED.format(step.commit), step.commit_line) if step.commit else None
    given = re.findall(_GIVEN, step.target)
    subject = printed["subject"] if printed else "".join(given[-1:])
    quoted = f'"{keep_start(subject.strip(), 90)}"' if subject else ""
    folder = relative(commits[-1].folder, step.cwd) if commits else ""
    place = ""
    if not step.commit and re.match(r"[/~$]|\.\.", folder):
        place = f"in {keep_start(folder, 50)}"
    elif printed and printed["branch"] not in (None, branch, "detached"):
        place = f"on {printed['branch']}"
    if not step.commit and not subject:
        quoted = "(its id and subject are not on record)"
    return joined(" ", "Commit", step.commit, quoted, place)


def _push(step: Step) -> str:
    pushes = parts_with(Effect.PUSHES, step.target)
    if not pushes:
        return ""
    outcome = "failed" if has_failed(step) else step.status or "ok"
    return f"[{outcome}] {keep_start(' '.join(pushes[-1].words), 60)}"
