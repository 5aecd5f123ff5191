"""The commits, pushes and pull requests: in the story, and in the line on the state of the work."""

from collections import Counter
from collections.abc import Mapping

from projector.base.text import joined, keep_end, keep_start, plural
from projector.model.commits import Commit, Evidence, Pushed
from projector.model.edits import Fate
from projector.model.session import Session
from projector.model.work import MOST_READ, has_failed
from projector.shell.effects import Effect
from projector.view.commands import effects, row
from projector.view.facts import Style, Worktree
from projector.view.fit import WHOLE, Item, Rank

_RECENT = 4
_SUBJECT_CHARS = 80
_FOLDER_CHARS = 60
_PUSHED = {Pushed.YES: "pushed", Pushed.REFUSED: "not pushed: the push was refused"}
_OPEN = {Fate.UNCOMMITTED: "uncommitted", Fate.STASHED: "stashed", Fate.UNKNOWN: "of unknown fate"}
_OPEN_BY_THE_RECORD = _OPEN | {Fate.UNCOMMITTED: "uncommitted, going by its calls"}


def milestones(session: Session, style: Style) -> list[tuple[int, Item]]:
    """Each with its line, in order. A commit that is no more is left out."""
    work, found = session.work, []
    for commit in (each for each in work.commits if not each.is_undone):
        label = "(rewound, but it ran)" if commit.step.rewound else ""
        text = told(commit, session.header.branch)
        found.append((commit.step.line, Item(text, {}, label, noun="commit")))
    for address, line in work.pull_requests:
        if address != session.header.pr:  # which the view names at its top
            found.append((line, Item(f"Pull request {address}", {Rank.CONTEXT: WHOLE})))
    # The last try, where no commit can tell of it.
    wanted = {Effect.COMMITS, Effect.PUSHES}
    tries = [step for step in work.commands[-MOST_READ:] if effects(step) & wanted]
    for step in tries[-1:]:
        is_pushed = bool(work.standing) and work.standing[-1].pushed is Pushed.YES
        is_told = is_pushed or any(commit.step is step for commit in work.commits)
        if has_failed(step) or not is_told:
            found.append((step.line, row(step, style, Rank.CONTEXT)))
    found.sort(key=lambda each: each[0])
    for age, (_, item) in enumerate(reversed(found)):
        item.age, item.is_nested = age, True
        is_wanted = age < _RECENT or style.is_short
        item.wants = item.wants or {Rank.CONTEXT if is_wanted else Rank.WHOLE_WORDS: WHOLE}
    return found


def told(commit: Commit, branch: str) -> str:
    """`branch` is the one that the view names for the session."""
    subject = f'"{keep_start(commit.subject, _SUBJECT_CHARS)}"' if commit.subject else ""
    where = f"in {keep_end(commit.folder, _FOLDER_CHARS)}" if commit.folder else ""
    if not where and commit.branch not in ("", branch, "detached"):
        where = f"on {commit.branch}"
    if commit.evidence is Evidence.NONE:
        return joined(" ", "Ran git commit", subject, where, "(outcome not confirmed)")
    by = "by a subagent" if commit.step.by_subagent else ""
    made = joined(" ", "Commit", commit.id, subject or ("" if commit.id else "made"), where, by)
    return joined(", ", made, _PUSHED.get(commit.pushed, ""))


def last_commit(session: Session) -> Commit | None:
    """Of those in the session's own folder, if it made any there."""
    standing = session.work.standing
    own = [commit for commit in standing if not commit.folder]
    return (own or standing)[-1] if standing else None


def state_of_the_work(
    session: Session, fates: Mapping[str, Fate], worktree: Worktree | None
) -> str:
    """Empty if the session changed nothing."""
    facts, header = [], session.header
    if commit := last_commit(session):
        facts.append(_state_of(commit, session, worktree))
    elif fates:
        facts.append("no commit is confirmed" if session.work.commits else "no commit is on record")
    if header.pr:
        linked = header.pr_branch and f"(linked on an earlier branch, {header.pr_branch})"
        facts.append(joined(" ", "pull request", header.pr, linked))
    counts, has_git = Counter(fates.values()), bool(worktree and worktree.fates)
    for fate, words in (_OPEN if has_git else _OPEN_BY_THE_RECORD).items():
        if counts[fate]:
            facts.append(f"{plural(counts[fate], 'edited file')} {words}")
    if has_git and not counts.keys() & _OPEN.keys():
        facts.append("git shows no change left in its files")
    return "; ".join(facts)


def _state_of(commit: Commit, session: Session, worktree: Worktree | None) -> str:
    commits = session.work.commits
    name = commit.id or (commit.subject and f'"{keep_start(commit.subject, _SUBJECT_CHARS)}"')
    where = commit.folder and f"in {keep_end(commit.folder, _FOLDER_CHARS)}"
    later = [each for each in commits[commits.index(commit) :] if each.folder == commit.folder]
    if any(each.evidence is Evidence.NONE for each in later):
        return joined(" ", "a commit", name, where, "was followed by one that is not confirmed")
    made = joined(" ", f"last commit {name}" if name else "it committed", where)
    return f"{made}, {_push_of(commit, session, worktree)}"


def _push_of(commit: Commit, session: Session, worktree: Worktree | None) -> str:
    is_pushed = worktree.is_pushed if worktree else None
    if is_pushed or commit.pushed is Pushed.YES:
        return "pushed"
    if commit.pushed is Pushed.REFUSED:
        return _PUSHED[Pushed.REFUSED]
    if any(push.step.line >= commit.step.line for push in session.work.pushes):
        return "then a push that may have taken it"
    if is_pushed is None:
        return "no push of it is on record"
    return "on no remote branch of this clone"
