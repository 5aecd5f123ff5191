"""What each part of a command does."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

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


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Programs that run the rest of their line, each with its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(_names("time nohup exec command builtin bunx pnpx caffeinate stdbuf"), ""),
    **dict.fromkeys(_names("cross-env xvfb-run php"), ""),
    "dotenv": "-e",
    **dict.fromkeys(("conda run", "micromamba run"), "-n --name -p --prefix"),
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
# These run the rest of their line in a place that their first operand names.
_IN_A_CONTAINER = r"(?:docker|podman)(?:[ -]compose(?: -[fp] \S+)*)? (?:exec|run)\b"
_CONTAINER_OPTIONS = _names("-e --env --env-file -u --user -w --workdir -v -p --name --network")
_LOOKERS = _names("""
    [ : ag awk base64 basename bat cat cd cmp column comm cut date df diff dig dirname du echo egrep
    exit export false fd fgrep file find grep head hexdump hostname id jq less ls lsof man md5sum nl
    od paste pgrep popd print printenv printf ps pushd pwd read readlink realpath rg sed seq set
    sha256sum shasum sleep sort source stat strings tail test tr tree true type uname uniq wait wc
    which whoami xxd yq break continue command
""")
_CHECKERS = _names("""
    actionlint ava bats biome ctest eslint flake8 golangci-lint hadolint jest mocha mypy ninja nox
    phpstan phpunit pre-commit pylint pyright pytest rspec rubocop shellcheck staticcheck stylelint
    svelte-check swiftlint tox tsc ty unittest vitest vue-tsc xcodebuild py_compile credo dialyzer
""")
_FORMATTERS = _names("black gofmt isort prettier ruff rustfmt")
# Programs whose first arguments name what to do.
_RUNNERS = _names("""
    bazel bun cabal cargo cmake composer cypress dart deno docker dotnet flutter go gradle gradlew
    just make manage.py mise mix mvn mvnw next npm nx playwright pnpm rails rake sbt stack swift
    task terraform turbo vite yarn zig ng artisan
""")
_RUNNER_OPTIONS = _names("-C -f -j -w --cwd --dir --filter -F --prefix --workspace --manifest-path")
_CHECK_WORD = """(?: tests?|specs?|lint|check|typecheck|tsc|vet|clippy|build|compile|verify|ci|e2e
                   | validate|nextest|analyze|pytest|mypy|pyright )"""
# As in "test:unit", "testDebug", "fast-ci" and "run_tests.sh", but not "db:test:reset".
_CHECK_NAME = rf"""(?x)
    ^(?:run[-_])? {_CHECK_WORD} (?:$|[-_:.A-Z]) | [-_:.] {_CHECK_WORD} (?:\.\w+)?$
  | (?:^|:) (?: assemble | (?:test|lint)[A-Z] ) | [a-z](?:Test|Check)$
"""
_LOOKING_VERBS = _names("""
    blame cat-file check-ignore checks count-objects describe diff diff-tree doc env fetch
    for-each-ref get grep help images info inspect list log logs ls ls-files ls-remote ls-tree
    merge-base outdated ps range-diff reflog rev-list rev-parse search shortlog show show-ref status
    tasks version view watch why
""")
# After one of these, a word such as "logs" is only a name.
_CHANGING_WORDS = _names("""
    add apply bash chmod cp create delete deploy exec install kill ln mkdir mv node python remove
    rm rmdir run sh tar tee touch uninstall up upgrade
""")
_LISTING_VERBS = _names("branch config remote tag")  # git's, which only look unless given a name
_WRITING_FLAGS = {
    "sed": r"-[Enrsz]*i|--in-place",
    "find": r"-delete",
    "curl": r"-[sSLfik]*[XdFToO]|--(?:data|json|request|form|upload|output)",
    "gh": r"-[XfF]|--method",
}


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


def is_well_known(program: str) -> bool:
    starts_others = program in ("git", "gh", "uv", "python", "python3", "node", "curl")
    return starts_others or any(
        program in each for each in (_LOOKERS, _CHECKERS, _RUNNERS, _WRAPPERS)
    )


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
    opening = re.match(_IN_A_CONTAINER, " ".join(words[:8]))
    rest = words[len(opening[0].split()) :] if opening else []
    for container in _operands(rest, _CONTAINER_OPTIONS)[:1]:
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
    if "--help" in arguments or "--collect-only" in arguments or arguments[-1:] == ["--version"]:
        return Effect.LOOKS
    if program in ("git", "jj", "gt"):
        return _git_effect(arguments)
    flags = _WRITING_FLAGS.get(program)
    if flags and any(re.match(flags, word) for word in arguments):
        return Effect.CHANGES
    if program == "find" and "-exec" in arguments[:-1]:
        inner, *its_arguments = arguments[arguments.index("-exec") + 1 :]
        return _effect(inner, its_arguments)
    if program in _LOOKERS or program == "curl":
        return Effect.LOOKS
    if _is_check(program, arguments):
        return Effect.CHECKS
    if (program, *arguments[:2]) == ("gh", "pr", "merge"):
        return Effect.PUSHES
    verbs = _operands(arguments, _RUNNER_OPTIONS)[:2]
    return Effect.LOOKS if _only_looks(program, verbs) else Effect.CHANGES


def _only_looks(program: str, verbs: list[str]) -> bool:
    verb = verbs[0] if verbs else ""
    if program == "gh":
        return verb == "api" or not _LOOKING_VERBS.isdisjoint(verbs)
    sets_a_version = verb == "version" and len(verbs) > 1
    if _CHANGING_WORDS.intersection((program, verb)) or sets_a_version:
        return False
    return (program, verb) != ("go", "get") and not _LOOKING_VERBS.isdisjoint(verbs)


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
        builds = program.startswith("mvn") and not {"install", "package"}.isdisjoint(operands)
        return builds or not operands or any(re.search(_CHECK_NAME, goal) for goal in operands)
    if operands[:1] == ["workspace"]:
        operands = operands[2:]
    if operands[:1] in (["fmt"], ["format"]):
        return any(word.startswith(("--check", "-check", "--verify")) for word in arguments)
    if operands[:1] == ["run"] and program not in ("go", "cargo", "docker"):
        operands = operands[1:]
    if not operands or (program, operands[0]) == ("npm", "ci"):
        return False
    name = "test" if operands[0] == "t" else operands[0]
    return name in _CHECKERS or re.search(_CHECK_NAME, name) is not None


def _git_effect(arguments: list[str]) -> Effect:
    verb, *rest = _operands(arguments, _names("-C -c")) or ["help"]
    if "--dry-run" in arguments or verb in _LOOKING_VERBS:
        return Effect.LOOKS
    if verb in ("commit", "create", "modify", "cherry-pick", "revert"):
        is_undone = {"--abort", "--no-commit", "--quit"}.intersection(arguments)
        return Effect.CHANGES if is_undone else Effect.COMMITS
    if verb in ("rebase", "merge") and "--continue" in arguments:
        return Effect.COMMITS
    if verb in ("push", "submit") or (verb, *rest[:1]) == ("git", "push"):
        return Effect.PUSHES
    if verb in _LISTING_VERBS and (not rest or {"--list", "--get", "-l"}.intersection(arguments)):
        return Effect.LOOKS
    return Effect.LOOKS if rest[:1] in (["list"], ["show"], ["get-url"]) else Effect.CHANGES
