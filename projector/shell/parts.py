"""A command's parts: what each does, where it runs, and what the exit status says of it."""

import posixpath
import re
import shlex
from dataclasses import dataclass
from functools import lru_cache

from projector.base.text import ELLIPSIS
from projector.shell import programs
from projector.shell.effects import Effect, effect_of, in_container, unwrapped
from projector.shell.syntax import Node, first_heredoc, parse, text_of, unquoted, walk, words_of

_OPERATORS = frozenset({"&&", "||", "|", "|&", "&"})
_BRANCHING = frozenset({
    "if_statement", "for_statement", "c_style_for_statement", "while_statement", "case_statement",
    "function_definition", "negated_command", "test_command",
})  # fmt: skip
_PASS_THE_END_ON = ("tail", "tee", "cat")
_MOST_SETTINGS = 4
_VARIABLE = r"\$\{?(\w+)"


@dataclass(slots=True)
class Part:
    effect: Effect
    words: tuple[str, ...]  # the program and its arguments, without wrappers
    folder: str = ""  # where it runs, if the command has gone elsewhere
    text: str = ""  # as written, with what is piped into it
    settings: tuple[str, ...] = ()  # those before it that it needs, such as an `export`
    # What the whole command's exit status says of this part.
    is_vouched: bool = False  # a success means that it succeeded
    is_suspect: bool = False  # a failure may be its own
    is_filtered: bool = False  # the end of its output may have been dropped
    is_background: bool = False
    is_one_way: bool = False  # of several, as in a branch or around `||`

    @property
    def with_settings(self) -> str:
        return "; ".join([*self.settings, self.text])

    @property
    def plainly(self) -> str:
        """Its words, quoted where they need it."""
        return " ".join(shlex.quote(word) if " " in word else word for word in self.words)


@lru_cache(1024)
def parts_of(command: str) -> tuple[Part, ...]:
    """Of a command that was cut or does not parse, only what stands before its quotes is read."""
    root = parse(command.encode())
    if root and ELLIPSIS not in command:
        return tuple(_Walk().parts(root))
    if not root and (heredoc := first_heredoc(command)):
        return parts_of(f"{heredoc.before}{heredoc.after}\n{heredoc.rest}")
    if root and command.count("\n") > 0:  # a bundle's has none, so this is the author's own sign
        return tuple(_Walk().parts(root))
    parts: list[Part] = []
    for piece in command.split(ELLIPSIS):
        piece = piece.lstrip(" ;&|)\"'")
        opening = re.split(r"[\"'`(]|<<|\$\(", piece, maxsplit=1)[0].rstrip(" ;&|$")
        root = parse(piece.encode()) or parse(opening.encode())
        if root:
            parts += _Walk().parts(root)
    return tuple(Part(part.effect, part.words, part.folder) for part in parts)


def effects_of(command: str) -> set[Effect]:
    return {part.effect for part in parts_of(command)}


def parts_with(effect: Effect, command: str) -> list[Part]:
    return [part for part in parts_of(command) if part.effect is effect]


class _Walk:
    """The grammar nests `a && b 2>&1 | c` wrongly, so operators are read in the order written."""

    def __init__(self) -> None:
        self._found: list[Part] = []
        self._chain: list[tuple[int, Part]] = []  # those whose output is not captured
        self._operators: list[tuple[int, str]] = []
        self._settings: list[str] = []
        self._folder = ""
        self._subshells: list[tuple[int, str]] = []  # each one's end, and the folder before it
        self._branches_until = 0

    def parts(self, root: Node) -> list[Part]:
        for node, children, is_captured in walk(root):
            while self._subshells and node.start_byte >= self._subshells[-1][0]:
                self._folder = self._subshells.pop()[1]
            self._visit(node, children, is_captured)
        self._weigh()
        return self._found

    def _visit(self, node: Node, children: list[Node], is_captured: bool) -> None:
        kind = node.type
        if kind in ("subshell", "command_substitution"):
            self._subshells.append((node.end_byte, self._folder))
        if kind == "command":
            self._add(node, children, is_captured)
        elif kind == "file_redirect":
            if _writes_a_file(children):
                self._found.append(
                    Part(Effect.CHANGES, (">", unquoted(children[-1])), self._folder)
                )
        elif not is_captured:
            if kind in _BRANCHING:
                self._branches_until = max(self._branches_until, node.end_byte)
            for child in children:
                if child.type in _OPERATORS:
                    self._operators.append((child.start_byte, child.type))
                elif child.type in ("variable_assignment", "declaration_command"):
                    self._note_setting(child, kind)

    def _note_setting(self, node: Node, parent: str) -> None:
        if parent != "declaration_command":
            self._settings.append(text_of(node))
            self._chain.append((node.start_byte, Part(Effect.LOOKS, ("export",))))

    def _add(self, node: Node, children: list[Node], is_captured: bool) -> None:
        container, written = in_container([unquoted(word) for word in words_of(children)])
        words = unwrapped(written)
        if not words:
            return
        if words[0] in ("bash", "sh", "zsh") and words[2:] and re.fullmatch(r"-l?c", words[1]):
            inner = parts_of(words[2])
            self._found += [
                Part(
                    p.effect,
                    p.words,
                    _moved(self._folder, p.folder),
                    p.text,
                    p.settings,
                    is_one_way=len(inner) > 1,
                )
                for p in inner
            ]
            return
        if words[0].lower() in programs.MOVERS:
            self._folder = _moved(self._folder, words[-1] if words[1:] else "-")
        folder = self._folder
        if words[:2] == ["git", "-C"] and words[2:]:
            folder, words = _moved(folder, words[2]), ["git", *words[3:]]
        effect = effect_of(words[0], words[1:])
        if words[0] == "test" and "/" in written[0].removeprefix("/usr/bin/"):
            effect = Effect.CHECKS  # a script, as in `bin/test`
        part = Part(effect, tuple(words), f"{container}:" if container else folder)
        if words[0] in ("source", "."):
            part.effect = Effect.LOOKS
            self._settings.append(text_of(node))
        elif not is_captured:
            part.text = text_of(node)
            part.settings = self._settings_for(part.text)
        self._found.append(part)
        if not is_captured:
            self._chain.append((node.start_byte, part))

    def _settings_for(self, text: str) -> tuple[str, ...]:
        return tuple(each for each in self._settings[-_MOST_SETTINGS:] if _is_needed(each, text))

    def _weigh(self) -> None:
        """The status is that of the last `&&` chain, and of each pipe's last program."""
        chain, operators = sorted(self._chain, key=lambda each: each[0]), sorted(self._operators)
        in_last_chain, is_filtered = True, False
        following: Part | None = None
        for start, part in reversed(chain):
            after = ";" if following else "&&"
            while operators and operators[-1][0] > start:
                after = operators.pop()[1]
            is_piped = after in ("|", "|&")
            if following and is_piped:
                is_filtered = following.is_filtered or following.words[0] not in _PASS_THE_END_ON
                part.is_filtered, part.is_background = is_filtered, following.is_background
                following.text = f"{part.text} | {following.text}"
                following.settings = tuple(dict.fromkeys(part.settings + following.settings))
            if following and after == "||":
                following.is_vouched = False  # it may not have run
                following.is_one_way = True
                part.is_one_way = following.effect is not Effect.LOOKS
            in_last_chain = in_last_chain and (is_piped or after == "&&")
            part.is_background = part.is_background or after == "&"
            is_plain = start >= self._branches_until
            part.is_one_way = part.is_one_way or not is_plain
            part.is_vouched = part.is_suspect = in_last_chain and is_plain and not is_piped
            following = part


def _is_needed(setting: str, command: str) -> bool:
    """An `export` or a `source` may always be. A plain variable is where it is named."""
    name = setting.partition("=")[0]
    return " " in name or name in re.findall(_VARIABLE, command)


def _moved(folder: str, to: str) -> str:
    if to == "-":
        return ""
    if not to or not folder or re.match(r"[~$]|\w:", to):
        return to or folder
    return posixpath.normpath(posixpath.join(folder, to))


def _writes_a_file(redirect: list[Node]) -> bool:
    writes = any(child.type in (">", ">>", "&>", "&>>") for child in redirect)
    return writes and not text_of(redirect[-1]).startswith(("/dev/", "/tmp/"))
