"""The commits of a pull request, from git or else from the sessions that made them."""

from projector.base import git
from projector.history.origins import Attribution, How, made_by, number_of
from projector.model.commits import Commit
from projector.model.session import Session


def commits_of(number: str, attribution: Attribution, most: int) -> list[git.Commit]:
    """Those that a merge brought in, or that went into a squash, or that its session made."""
    repository = attribution.repository
    named = repository.commits_saying(f"(#{number})", f"pull request #{number} ")
    landed = [commit for commit in named if number_of(commit) == number][-1:]
    sessions = attribution.opening(number)
    for commit in landed:
        if merged := repository.commits_in(f"{commit.id}^1..{commit.id}^2", most):
            return merged
        origins = attribution.of_commit(commit)
        sessions += [origin.session for origin in origins if origin.how is not How.FILES]
    own = []
    for name in dict.fromkeys(session.id for session in sessions):
        own += _commits_for(attribution.project.open(name), number, repository)
    return sorted(own, key=lambda commit: commit.authored) or landed


def _commits_for(session: Session, number: str, repository: git.Repository) -> list[git.Commit]:
    """As the session tells of them, since a squash leaves git without them."""
    commits = [each for each in made_by(session, repository) if each.id and not each.folder]
    endings = (f"/{number}", f"#{number}")
    # One session, and even one turn, may open several. Each is of the branch last committed on.
    if before := [each for each in commits if each.pull_request.endswith(endings)]:
        branch = _branch_of(before[-1], session)
        later = [each for each in commits if each.branch or not each.pull_request]
        commits = [each for each in commits if each in before or each in later]
        commits = [each for each in commits if _branch_of(each, session) == branch]
    else:  # it was only linked to the session
        commits = [each for each in commits if not each.pull_request]
    found = []
    for commit in commits:
        time = session.times_of(commit.step)[0]
        edits = [edit for edit in session.work.edits if edit.commit and edit.commit.final is commit]
        files = list(dict.fromkeys(edit.path for edit in edits))
        as_told = git.Commit(commit.id, time, time, commit.subject, "", files)
        found.append(repository.commit_at(commit.id) or as_told)
    return found


def _branch_of(commit: Commit, session: Session) -> str:
    turn = session.turn_at(commit.step.line)
    return turn.branch if turn and commit.branch in ("", "detached") else commit.branch
