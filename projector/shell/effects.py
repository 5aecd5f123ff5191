"""What each part of a command does."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from projector.shell.syntax import Node, parse, text_of, unquoted, walk, words_of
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


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Programs that run the rest of their line, each with its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(_names("time nohup exec command builtin bunx pnpx caffeinate stdbuf"), ""),
    "env": "-u -C",
    "sudo": "-u -g",
    "nice": "-n",
    "timeout": "-s -k",
    "xargs": "-n -I -P -L -d",
    "npx": "-p --package",
    "uvx": "--from --with --python",
    "uv run": "--with --python -p --project --directory --package --extra --group",
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "pipx run"), ""),
    **dict.fromkeys(("bundle exec", "npm exec", "pnpm exec", "pnpm dlx", "yarn dlx"), ""),
    **dict.fromkeys(("mise exec", "mise x", "python -m", "coverage run", "go tool"), ""),
}
_LOOKERS = _names("""
    [ : ag awk base64 basename bat cat cd cmp column comm cut date df diff dig dirname du echo egrep
    exit export false fd fgrep file find grep head hexdump hostname id jq less ls lsof man md5sum nl
    od paste pgrep popd printenv printf ps pushd pwd read readlink realpath rg sed seq set sha256sum
    shasum sleep sort source stat strings tail test tr tree true type uname uniq wait wc which
    whoami xxd yq break continue command
""")
_CHECKERS = _names("""
    actionlint ava bats biome ctest eslint flake8 golangci-lint hadolint jest mocha mypy ninja nox
    phpstan phpunit pre-commit pylint pyright pytest rspec rubocop shellcheck staticcheck stylelint
    svelte-check swiftlint tox tsc ty unittest vitest vue-tsc xcodebuild py_compile
""")
_FORMATTERS = _names("black gofmt isort prettier ruff rustfmt")
# Programs whose first arguments name what to do.
_RUNNERS = _names("""
    bazel bun cabal cargo cmake composer cypress dart deno docker dotnet flutter go gradle gradlew
    just make manage.py mise mix mvn mvnw next npm nx playwright pnpm rails rake sbt stack swift
    task terraform turbo vite yarn zig
""")
_RUNNER_OPTIONS = _names("-C -f -w --cwd --dir --filter -F --prefix --workspace --manifest-path")
# As in "test", "test:unit", "fast-ci" and "run_tests.sh".
_CHECK_NAME = r"""(?x)
    (?:^|[-_:.]) (?: tests?|specs?|lint|check|typecheck|tsc|vet|clippy|build|compile|verify|ci|e2e
                   | validate|nextest|analyze|pytest|mypy|pyright ) (?:$|[-_:.])
"""
_LOOKING_VERBS = _names("""
    blame cat-file check-ignore checks count-objects describe diff diff-tree doc env fetch
    for-each-ref get grep help images info inspect list log logs ls ls-files ls-remote ls-tree
    merge-base outdated ps range-diff reflog rev-list rev-parse search shortlog show show-ref status
    tasks version view watch why
""")
_LISTING_VERBS = _names("branch config remote tag")  # git's, which only look unless given a name
_WRITING_FLAGS = {
    "sed": ("-i", "--in-place"),
    "find": ("-delete",),
    "curl": ("-X", "-d", "--data", "-F", "-T", "-o", "-O", "--json"),
    "gh": ("-X", "--method", "-f", "-F"),
}


@lru_cache(1024)
def parts_of(command: str) -> tuple[Part, ...]:
    """Of a command that was cut or does not parse, only what stands before its quotes is read."""
    root = parse(command.encode())
    if root and ELLIPSIS not in command:
        return tuple(_parts(root))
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


def _parts(root: Node) -> Iterator[Part]:
    folder = ""
    for node, children, _ in walk(root):
        if node.type == "file_redirect" and _writes_a_file(children):
            yield Part(Effect.CHANGES, (">", unquoted(children[-1])), folder)
        if node.type != "command":
            continue
        words = _unwrapped([unquoted(word) for word in words_of(children)])
        if not words:
            continue
        if words[0] in ("bash", "sh", "zsh") and words[2:] and re.fullmatch(r"-l?c", words[1]):
            yield from parts_of(words[2])
            continue
        if words[0] in ("cd", "pushd"):
            folder = words[-1] if words[1:] else "~"
        elsewhere = words[2] if words[:2] == ["git", "-C"] and words[2:] else folder
        yield Part(_effect(words[0], words[1:]), tuple(words), elsewhere)


def _writes_a_file(redirect: list[Node]) -> bool:
    writes = any(child.type in (">", ">>", "&>", "&>>") for child in redirect)
    return writes and not text_of(redirect[-1]).startswith(("/dev/", "/tmp/"))


def _unwrapped(words: list[str]) -> list[str]:
    while words:
        program = re.sub(r"^python[\d.]+$", "python", words[0].rpartition("/")[2])
        words = [program.removesuffix(".exe"), *words[1:]]
        wrapper = " ".join(words[:2]) if " ".join(words[:2]) in _WRAPPERS else words[0]
        if wrapper not in _WRAPPERS or words[:2] == ["command", "-v"]:
            break
        valued = _WRAPPERS[wrapper].split()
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
    if "--help" in arguments or "--version" in arguments:
        return Effect.LOOKS
    if program in ("git", "jj", "gt"):
        return _git_effect(arguments)
    if any(word.startswith(_WRITING_FLAGS.get(program, ())) for word in arguments):
        return Effect.CHANGES
    if program in _LOOKERS or program == "curl":
        return Effect.LOOKS
    if _is_check(program, arguments):
        return Effect.CHECKS
    verbs = _operands(arguments, _RUNNER_OPTIONS)[:2]
    if _LOOKING_VERBS.intersection(verbs) or (program == "gh" and verbs[:1] == ["api"]):
        return Effect.LOOKS
    return Effect.CHANGES


def _is_check(program: str, arguments: list[str]) -> bool:
    operands = _operands(arguments, _RUNNER_OPTIONS)
    if program in _CHECKERS:
        return operands[:1] not in (["install"], ["init"])
    if program in _FORMATTERS:
        return bool({"check", "--check", "-l"}.intersection(arguments))
    if program in ("python", "node", "bash", "sh"):
        if "--test" in arguments:
            return True
        if not operands or "-c" in arguments or "-e" in arguments:
            return False
        return _is_check(operands[0].rpartition("/")[2], operands[1:])
    if program not in _RUNNERS:
        return "." in program and re.search(_CHECK_NAME, program) is not None
    if program in ("make", "mvn", "mvnw", "gradle", "gradlew"):  # these take several goals
        return not operands or any(re.search(_CHECK_NAME, goal) for goal in operands)
    if operands[:1] == ["run"] and program not in ("go", "cargo", "docker"):
        operands = operands[1:]
    if not operands or (program, operands[0]) == ("npm", "ci"):
        return False
    return operands[0] in _CHECKERS or re.search(_CHECK_NAME, operands[0]) is not None


def _git_effect(arguments: list[str]) -> Effect:
    verb, *rest = _operands(arguments, _names("-C -c")) or ["help"]
    if "--dry-run" in arguments or verb in _LOOKING_VERBS:
        return Effect.LOOKS
    if verb in ("commit", "create", "modify", "cherry-pick", "revert"):
        is_undone = {"--abort", "--no-commit", "--quit"}.intersection(arguments)
        return Effect.CHANGES if is_undone else Effect.COMMITS
    if verb in ("push", "submit") or (verb, *rest[:1]) == ("git", "push"):
        return Effect.PUSHES
    if verb in _LISTING_VERBS and (not rest or {"--list", "--get", "-l"}.intersection(arguments)):
        return Effect.LOOKS
    return Effect.LOOKS if rest[:1] in (["list"], ["show"], ["get-url"]) else Effect.CHANGES
