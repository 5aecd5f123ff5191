"""Shorten a shell command to what it did. Quoted text is left as it was written."""

import re

from projector.masking.gate import ELLIPSIS, keep_start
from projector.triage.paths import spellings

_QUOTED = r"""'[^']*+'|"(?:[^"\\]++|\\[\s\S])*+"|\\[^\n]"""
_HEREDOC = re.compile(r"""(?<!<)<<-? ?(['"]?)\\?([A-Za-z_][\w-]{0,40})\1[^\n]{0,500}+\n""")
_NOISE = re.compile(
    rf"({_QUOTED})|(?<!\S)#[^\n]*+| (?:2>&1|2> ?/dev/null)(?![\w/])"
    r"|( ?(?<!\|)\| ?(?:head|tail)(?: (?:-[nc] ?)?[-+]?\d+)?(?= ?(?:$|[;\n]|&&|\|\|)))"
)
_LINE_END = rf"({_QUOTED})|\\\n|(?:(&&|\|\|?|[;{{(…]|\b(?:do|then|else|in))[ \t]*+)?\n\s*+"
_SEPARATOR = rf"{_QUOTED}|(&& |; |\|\| )"
_MOST_HEREDOCS = 50


class Tidier:
    def __init__(self, cwd: str) -> None:
        self._names = spellings(cwd)
        folder = "|".join(map(re.escape, self._names)) or "(?!)"
        self._cd = rf"""\A\s*cd (["']?)(?:{folder})[/\\]?\1\s*(?:&&|;|\n)\s*(?=\S)"""
        self._prefix = rf"""(?<![\w/.~:-])(?:{folder})(?:[/\\](?=[\w.*@\[])|(?P<itself>(?=/?(?:$|[\s"';)]))))"""

    def tidy(self, command: str, keep_pipes: bool = False) -> str:
        """Line breaks stay for now: the masking rules read them."""
        short = _without_bodies(command) if "<<" in command else command
        if "#" in short or "|" in short or "2>" in short:
            short = _NOISE.sub(lambda found: found[1] or (keep_pipes and found[2]) or "", short)
        if any(name in short for name in self._names):
            short = re.sub(self._cd, "", short)
            short = re.sub(self._prefix, lambda found: "" if found["itself"] is None else ".", short)
        return short.strip() or command


def ends_in_trimming(command: str) -> bool:
    return command.rpartition("|")[2].lstrip().startswith(("head", "tail")) and "|" in command


def _without_bodies(command: str) -> str:
    """Keep the first line of each heredoc, and whatever follows its end."""
    kept: list[str] = []
    at = 0
    while len(kept) < _MOST_HEREDOCS and (opening := _HEREDOC.search(command, at)):
        closing = re.compile(rf"(?m)^[ \t]*+{opening[2]}(?![\w-])(?=[ \t]*+(?:$|[)\"']))").search(
            command, opening.end()
        )
        first, _, rest = command[opening.end() : closing.start() if closing else None].strip().partition("\n")
        kept.append(f"{command[at : opening.end()]}{first}{f' {ELLIPSIS}' if rest else ''}")
        at = closing.end() if closing else len(command)
    return "".join(kept) + command[at:]


def fit(command: str, limit: int) -> str:
    """On one line, within the limit. A long chain keeps the opening of its later commands, such as a push."""
    if "\n" in command:
        command = re.sub(r"""(<<-? ?['"]?\w+['"]?[^\n]{0,500}+)\n""", r"\1 ", command)
        command = re.sub(_LINE_END, _join, command)
    command = " ".join(command.split())
    if len(command) <= limit:
        return command
    head = limit * 13 // 20
    starts = [found.start() for found in re.finditer(_SEPARATOR, command) if found[1] and found.start() > head]
    later = [command[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=False)]
    later = [each for each in later if not re.match(r"\W+(?:echo|done|fi)\b", each)][-3:]
    share = (limit - head) // max(1, len(later)) - 1
    if not later or share < 8:
        return keep_start(command, limit)
    tail = " ".join(keep_start(each, share) for each in later)
    first = keep_start(command[: starts[0]].rstrip(), limit - len(tail) - 3)
    return f"{first} {tail}" if len(later) == len(starts) or first.endswith(ELLIPSIS) else f"{first} {ELLIPSIS} {tail}"


def _join(found: re.Match[str]) -> str:
    if found[1]:
        return found[1]
    if found[0] == "\\\n":
        return " "
    return f"{found[2]} " if found[2] and found[2] != ELLIPSIS else f"{found[2] or ''}; "
