"""Shorten a shell command to what it did.

Quoted text stays as it was written, unless it is a path.
"""

import re

from projector.bundle.paths import spellings
from projector.text import ELLIPSIS, keep_start, one_line

_QUOTED = r"""'[^']*+'|"(?:[^"\\]++|\\[\s\S])*+"|\\[^\n]"""
_HEREDOC = re.compile(r"""(?<!<)<<-? ?(['"]?)\\?([A-Za-z_][\w-]{0,40})\1[^\n]{0,500}+\n""")
_BODY = "\n\t \t"  # stands before what is kept of a heredoc, which is not shell
_NOISE = re.compile(
    rf"({_QUOTED}|{_BODY}[^\n]*+)|(?<!\S)#[^\n]*+| (?:2>&1|2> ?/dev/null)(?![\w/])"
    r"|( ?(?<!\|)\| ?(?:head|tail)(?: (?:-[nc] ?)?[-+]?\d+)?(?= ?(?:$|[;\n]|&&|\|\|)))"
)
_LINE_END = rf"({_QUOTED})|\\\n|(?:(&&|\|\|?|[;{{(…]|\b(?:do|then|else|in))[ \t]*+)?\n\s*+"
_SEPARATOR = rf"{_QUOTED}|(&& |; |\|\| )"
_LEAVES = (
    rf"""(?<![\w./-])(?:(?:cd|pushd) (?:{_QUOTED}|[^\s;&|)"'])*+"""
    r"|(?:ssh|docker|podman|kubectl) )"
)
_MOST_HEREDOCS = 50


class Tidier:
    def __init__(self, cwd: str) -> None:
        self._cwd, self._names = cwd, spellings(cwd)
        folder = "|".join(map(re.escape, self._names)) or "(?!)"
        self._cd = rf"""\A\s*cd (["']?)(?:{folder})[/\\]?\1\s*(?:&&|;|\n)\s*(?=\S)"""
        inside = r"[/\\](?=[\w.*@\[])"
        self._prefix = (
            rf"""(?P<quote>["'])(?:{folder}){inside}(?P<rest>[^"']*+(?P=quote))"""
            rf"|(?P<kept>{_QUOTED})"
            rf"""|(?<![^\s=<>(])(?:{folder})(?:{inside}|(?P<itself>(?=/?(?:$|[\s;)]))))"""
        )

    def tidy(self, command: str, ran_in: str = "", keep_pipes: bool = False) -> str:
        """Line breaks stay for now: the masking rules read them."""
        short = _without_bodies(command) if "<<" in command else command
        if "#" in short or "|" in short or "2>" in short:
            short = _NOISE.sub(lambda found: found[1] or (keep_pipes and found[2]) or "", short)
        if any(name in short for name in self._names):
            short, went_there = re.subn(self._cd, "", short)
            if went_there or ran_in in ("", self._cwd):
                # A relative path means the same only until the command goes elsewhere.
                leaving = re.search(_LEAVES, short)
                end = leaving.end() if leaving else len(short)
                short = re.sub(self._prefix, _relative, short[:end]) + short[end:]
        return short.strip() or command


def _relative(found: re.Match[str]) -> str:
    if found["kept"]:
        return found["kept"]
    if found["itself"] is not None:
        return "."
    before = found.string[max(0, found.start() - 20) : found.start()].rstrip(" ")
    is_program = not before or before[-1] in ";&|(\n"
    start = "./" if is_program else ""
    return f"{found['quote'] or ''}{start}{found['rest'] or ''}"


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
        if not closing and _is_enclosed(command[at : opening.start()]):
            break
        first, _, rest = (
            command[opening.end() : closing.start() if closing else None].strip().partition("\n")
        )
        if rest:
            first += f" {ELLIPSIS}"
        kept.append(f"{command[at : opening.end() - 1]}{_BODY}{first}")
        at = closing.end() if closing else len(command)
    return "".join(kept) + command[at:]


def _is_enclosed(before: str) -> bool:
    """Whether a `<<` after this text is in quotes or arithmetic, and so opens no heredoc."""
    bare = re.sub(_QUOTED, "", before)
    return bare.count("((") > bare.count("))") or (
        ("'" in bare or '"' in bare) and not bare.endswith("$(cat ")
    )


def fit(command: str, limit: int) -> str:
    """On one line, within the limit.

    A long chain keeps the opening of its later commands, such as a push.
    """
    if "\n" in command:
        command = re.sub(_LINE_END, _join, command.replace(_BODY, " "))
    command = one_line(command)
    if len(command) <= limit:
        return command
    head = limit * 13 // 20
    starts = [
        found.start()
        for found in re.finditer(_SEPARATOR, command)
        if found[1] and found.start() > head
    ]
    later = [
        command[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=False)
    ]
    later = [each for each in later if not re.match(r"\W+(?:echo|done|fi)\b", each)][-3:]
    share = (limit - head) // max(1, len(later)) - 1
    if not later or share < 8:
        return keep_start(command, limit)
    tail = " ".join(keep_start(each, share) for each in later)
    first = keep_start(command[: starts[0]].rstrip(), limit - len(tail) - 3)
    if len(later) == len(starts) or first.endswith(ELLIPSIS):
        return f"{first} {tail}"
    return f"{first} {ELLIPSIS} {tail}"


def _join(found: re.Match[str]) -> str:
    if found[1]:
        return found[1]
    if found[0] == "\\\n":
        return " "
    return f"{found[2]} " if found[2] and found[2] != ELLIPSIS else f"{found[2] or ''}; "
