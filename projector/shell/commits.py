"""The commits that a command made, by what it printed."""

import re

# As in: [main (root-commit) 12c48f6] Stop stacking
_COMMITTED = r"(?m)^\[[^\]\n]{1,300} ([0-9a-f]{7,40})\] "
# As in: 12c48f6 (HEAD -> main) Stop stacking
_LOGGED = r"(?m)^([0-9a-f]{7,40}) (?:\(HEAD[^)\n]*\) )?(.{1,300})$"


def commit_in(output: str, command: str) -> str:
    """The last commit that a command's output reports.

    `git commit -q` prints nothing, but a `git log` after it shows the commit by its subject.
    """
    commits: list[str] = re.findall(_COMMITTED, output) if "] " in output else []
    if not commits and "commit" in command and " log " in command:
        for commit, subject in re.findall(_LOGGED, output):
            if re.search(rf"""(?:["'\n]|-\w*m ){re.escape(subject)}["'\s]""", command):
                return str(commit)
    return commits[-1] if commits else ""
