"""What git says in a command's output."""

import re

# As in: [main (root-commit) 12c48f6] Stop stacking
_COMMITTED = (
    r"(?m)^\[(?P<branch>[^\]\s]+) (?:[^\]\n]{1,40} )?(?P<id>[0-9a-f]{7,40})\] (?P<subject>.*)"
)
# As in: 12c48f6 (HEAD -> main) Stop stacking
_LOGGED = r"(?m)^(?P<id>[0-9a-f]{7,40}) (?:\(HEAD[^)\n]*\) )?(?P<subject>.{1,300})$"
_ON_A_BRANCH = r"""(?xm)
    ^(?: Switched\ to\ (?:a\ new\ |and\ reset\ )?branch\ '(\S+)' | Already\ on\ '(\S+)'
       | On\ branch\ (\S+)$ | \#\#\ ([\w./-]+?)(?:\.\.\.\S+.*)?$ | \[(\S+)\ [0-9a-f]{7,40}\]\  )
"""
_PUSHED = r"""(?xm)
    ^\ *(?:\+\ )? (?: [0-9a-f]+\.{2,3}[0-9a-f]+ | \*\ \[new\ \w+\] ) \ +\S+\ ->\ (?!origin/|FETCH).*
  | ^Everything\ up-to-date
"""
_ITS_SUMMARY = r"\n (?:\d+ files? changed|Date: |Author: )"  # which follows such a line
_PUSH_REFUSED = r"(?m)^ *! \[(?:remote )?rejected\].*|^error: failed to push.*"
# As in " M cart.py", "\tmodified:   cart.py", and under "Untracked files:", "\tcart.py".
_CHANGED = (
    r"(?m)^(?:(?:\?\?|[ MADR][MD]|[MADR] |^M) |\t(?:[a-z ]+: +)?)(?:\S+ -> )?([\w.@-][^\s:]*)$"
)
_PULL_REQUEST = r"https://[^\s\"'<>\\]+/(?:pull|merge_requests)/\d+"


def commits_in(output: str, command: str) -> list[re.Match[str]]:
    """The lines that tell of this command's commits, in order. Each has an `id` and a `subject`.

    `git commit -q` prints nothing, but a `git log` after it shows the commit by its subject.
    """
    commits = list(re.finditer(_COMMITTED, output)) if "] " in output else []
    if commits or " log " not in command:
        return commits
    logged: dict[str, re.Match[str]] = {}
    for line in re.finditer(_LOGGED, output):
        if re.search(rf"""(?:["'\n]|-\w*m ){re.escape(line["subject"])}["'\s]""", command):
            logged.setdefault(line["subject"], line)
    return list(logged.values())[::-1]


def commits_by_a_script(output: str) -> list[re.Match[str]]:
    """It may print such lines for other reasons, or make a scratch repository."""
    if "(root-commit)" in output or "] " not in output:
        return []
    lines = re.finditer(_COMMITTED, output)
    return [line for line in lines if re.compile(_ITS_SUMMARY).match(output, line.end())]


def branch_in(output: str, commands: list[tuple[str, ...]]) -> str:
    """The last that git says it is on. `commands` are the words of each part."""
    if commands[-1] == ("git", "branch", "--show-current") and re.fullmatch(r"\S+", output.strip()):
        return output.strip()
    if not any(words[:2] == ("git", "status") and words[2:] for words in commands):
        output = output.replace("## ", "")  # a heading, and not the short status
    named = re.findall(_ON_A_BRANCH, output)
    return "".join(named[-1]) if named else ""


def push_line(output: str) -> tuple[str, bool]:
    """What git said of a push, and whether it went through."""
    if refused := re.search(_PUSH_REFUSED, output):
        return refused[0].strip(), False
    pushed = re.search(_PUSHED, output)
    return pushed[0].strip() if pushed else "", bool(pushed)


def pushed_to(output: str) -> str:
    found = re.search(r"(?m)^To (\S+)$", output)
    return found[1] if found else ""


def says_clean(output: str) -> bool:
    return re.search(r"(?m)^nothing to commit, working tree clean", output) is not None


def files_in_status(output: str) -> list[str]:
    return list(dict.fromkeys(re.findall(_CHANGED, output)))


def pull_request_in(output: str) -> str:
    found = re.search(_PULL_REQUEST, output)
    return found[0] if found else ""
