"""What each part of a command does."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from projector.shell import programs
from projector.shell.syntax import Node, first_heredoc, parse, text_of, unquoted, walk, words_of
from projector.text import ELLIPSIS


class Effect(Enum):
    LOOKS = auto()
    CHANGES = auto()  # also what we can't tell
    CHECKS = auto()  # tests, lint, types, build
    COMMITS = auto()
    PUSHES = auto()


class Part(NamedTuple):
    effect: Effect
    words: tuple[str, ...]  # the program and its arguments, without wrappers
    folder: str = ""  # where it runs, if the command has gone elsewhere


@lru_cache(1024)
def parts_of(command: str) -> tuple[Part, ...]:
    """Of a command that was cut or does not parse, only what stands before its quotes is read."""
    root = parse(command.encode())
    if root and ELLIPSIS not in command:
        return tuple(_parts(root))
    if not root and (heredoc := first_heredoc(command)):
        return parts_of(f"{heredoc.before}{heredoc.after}\n{heredoc.rest}")
    parts: list[Part] = []
    for piece in command.split(ELLIPSIS):
        piece = piece.lstrip(" ;&|)\"'")
        opening = re.split(r"[\"'`(]|<<|\$\(", piece, maxsplit=1)[0].rstrip(" ;&|$")
        root = parse(piece.encode()) or parse(opening.encode())
        if root:
            parts += _parts(root)
    return tuple(parts)


def effects_of(command: str) -> set[Effect]:
    return {part.effect for part in parts_of(command)}


def effects_in(tool: str, command: str) -> set[Effect]:
    """PowerShell runs `pytest` and `git` as bash does, but its own commands may do anything."""
    found = effects_of(command)
    return (found - {Effect.LOOKS} or {Effect.CHANGES}) if tool == "PowerShell" else found


def parts_with(effect: Effect, command: str) -> list[Part]:
    return [part for part in parts_of(command) if part.effect is effect]


def _parts(root: Node) -> Iterator[Part]:
    folder = ""
    for node, children, _ in walk(root):
        if node.type == "file_redirect" and _writes_a_file(children):
            yield Part(Effect.CHANGES, (">", unquoted(children[-1])), folder)
        if node.type != "command":
            continue
        written = [unquoted(word) for word in words_of(children)]
        container, written = _in_container(written)
        words = _unwrapped(written)
        if not words:
            continue
        if words[0] in ("bash", "sh", "zsh") and words[2:] and re.fullmatch(r"-l?c", words[1]):
            yield from parts_of(words[2])
            continue
        if words[0] in ("cd", "pushd"):
            folder = words[-1] if words[1:] else "~"
        elsewhere = words[2] if words[:2] == ["git", "-C"] and words[2:] else folder
        effect = _effect(words[0], words[1:])
        if words[0] == "test" and "/" in written[0].removeprefix("/usr/bin/"):
            effect = Effect.CHECKS  # a script, as in `bin/test`
        yield Part(effect, tuple(words), f"{container}:" if container else elsewhere)


def _in_container(words: list[str]) -> tuple[str, list[str]]:
    """The container, if a check runs in one, and the words of what runs."""
    opening = re.match(programs.IN_A_CONTAINER, " ".join(words[:8]))
    rest = words[len(opening[0].split()) :] if opening else []
    for container in _operands(rest, programs.CONTAINER_OPTIONS)[:1]:
        inner = _unwrapped(rest[rest.index(container) + 1 :])
        if inner and _is_check(inner[0], inner[1:]):
            return container, inner
    return "", words


def _writes_a_file(redirect: list[Node]) -> bool:
    writes = any(child.type in (">", ">>", "&>", "&>>") for child in redirect)
    return writes and not text_of(redirect[-1]).startswith(("/dev/", "/tmp/"))


def _unwrapped(words: list[str]) -> list[str]:
    while words:
        path = words[0].removeprefix("@").removesuffix("/test") if words[0][:1] == "@" else words[0]
        program = re.sub(r"^python[\d.]+$", "python", path.rpartition("/")[2])
        words = [program.removesuffix(".exe"), *words[1:]]
        wrapper = " ".join(words[:2]) if " ".join(words[:2]) in programs.WRAPPERS else words[0]
        if wrapper not in programs.WRAPPERS or words[:2] == ["command", "-v"]:
            break
        valued = programs.WRAPPERS[wrapper].split()
        words = words[len(wrapper.split()) :]
        # An option, a variable, a duration, or a tool with its version.
        while words and re.match(r"-|\w+=|\d+[smh]?$|\{\}|\w+@\S+$", words[0]):
            if "@" in words[0] and "--" not in words:
                words[0] = words[0].partition("@")[0]
                break
            words = words[2:] if words[0] in valued else words[1:]
    return words


def _operands(arguments: list[str], valued: frozenset[str]) -> list[str]:
    return [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if before not in valued and not re.match(r"[-+]|\w+=", word)
    ]


def _effect(program: str, arguments: list[str]) -> Effect:
    if "--help" in arguments or "--collect-only" in arguments or arguments[-1:] == ["--version"]:
        return Effect.LOOKS
    if program in ("git", "jj", "gt"):
        return _git_effect(arguments)
    flags = programs.WRITING_FLAGS.get(program)
    if flags and any(re.match(flags, word) for word in arguments):
        return Effect.CHANGES
    if program == "find" and "-exec" in arguments[:-1]:
        inner, *its_arguments = arguments[arguments.index("-exec") + 1 :]
        return _effect(inner, its_arguments)
    if program in programs.LOOKERS or program == "curl":
        return Effect.LOOKS
    if _is_check(program, arguments):
        return Effect.CHECKS
    if (program, *arguments[:2]) == ("gh", "pr", "merge"):
        return Effect.PUSHES
    verbs = _operands(arguments, programs.RUNNER_OPTIONS)[:2]
    return Effect.LOOKS if _only_looks(program, verbs) else Effect.CHANGES


def _only_looks(program: str, verbs: list[str]) -> bool:
    verb = verbs[0] if verbs else ""
    if program == "gh":
        return verb == "api" or not programs.LOOKING_VERBS.isdisjoint(verbs)
    sets_a_version = verb == "version" and len(verbs) > 1
    if programs.CHANGING_WORDS.intersection((program, verb)) or sets_a_version:
        return False
    return (program, verb) != ("go", "get") and not programs.LOOKING_VERBS.isdisjoint(verbs)


def _is_check(program: str, arguments: list[str]) -> bool:
    operands = _operands(arguments, programs.RUNNER_OPTIONS)
    if program in programs.CHECKERS:
        return operands[:1] not in (["install"], ["init"])
    if program in programs.FORMATTERS:
        return bool({"check", "--check", "-l"}.intersection(arguments))
    if program in ("python", "node", "bash", "sh"):
        if "--test" in arguments:
            return True
        if not operands or "-c" in arguments or "-e" in arguments:
            return False
        return _is_check(operands[0].rpartition("/")[2], operands[1:])
    if program not in programs.RUNNERS:
        return "." in program and re.search(programs.CHECK_NAME, program) is not None
    if program in ("make", "mvn", "mvnw", "gradle", "gradlew"):  # these take several goals
        builds = program.startswith("mvn") and not {"install", "package"}.isdisjoint(operands)
        return (
            builds or not operands or any(re.search(programs.CHECK_NAME, goal) for goal in operands)
        )
    if operands[:1] == ["workspace"]:
        operands = operands[2:]
    if operands[:1] in (["fmt"], ["format"]):
        return any(word.startswith(("--check", "-check", "--verify")) for word in arguments)
    if operands[:1] == ["run"] and program not in ("go", "cargo", "docker"):
        operands = operands[1:]
    if not operands or (program, operands[0]) == ("npm", "ci"):
        return False
    name = "test" if operands[0] == "t" else operands[0]
    return name in programs.CHECKERS or re.search(programs.CHECK_NAME, name) is not None


def _git_effect(arguments: list[str]) -> Effect:
    verb, *rest = _operands(arguments, frozenset({"-C", "-c"})) or ["help"]
    if "--dry-run" in arguments or verb in programs.LOOKING_VERBS:
        return Effect.LOOKS
    if verb in ("commit", "create", "modify", "cherry-pick", "revert"):
        is_undone = {"--abort", "--no-commit", "--quit"}.intersection(arguments)
        return Effect.CHANGES if is_undone else Effect.COMMITS
    if verb in ("rebase", "merge") and "--continue" in arguments:
        return Effect.COMMITS
    if verb in ("push", "submit") or (verb, *rest[:1]) == ("git", "push"):
        return Effect.PUSHES
    if verb in programs.LISTING_VERBS and (
        not rest or {"--list", "--get", "-l"}.intersection(arguments)
    ):
        return Effect.LOOKS
    return Effect.LOOKS if rest[:1] in (["list"], ["show"], ["get-url"]) else Effect.CHANGES
