"""What a program does, by its name and its arguments."""

import re
from enum import Enum, auto

from projector.shell import programs

_MOST_WRAPPERS = 12
_INTERPRETERS = ("python", "node", "bash", "sh")


class Effect(Enum):
    LOOKS = auto()
    CHANGES = auto()  # also what we can't tell
    CHECKS = auto()  # tests, lint, types, build
    COMMITS = auto()
    PUSHES = auto()


def in_container(words: list[str]) -> tuple[str, list[str]]:
    """The container, if a check runs in one, and the words of what runs."""
    opening = re.match(programs.IN_A_CONTAINER, " ".join(words[:8]))
    if not opening:
        return "", words
    rest = words[len(opening[0].split()) :]
    for container in _operands(rest, programs.CONTAINER_OPTIONS)[:1]:
        inner = unwrapped(rest[rest.index(container) + 1 :])
        if inner and _is_check(inner[0], inner[1:]):
            return container, inner
    return "", words


def unwrapped(words: list[str]) -> list[str]:
    for _ in range(_MOST_WRAPPERS):
        if not words:
            break
        path = words[0].removeprefix("@").removesuffix("/test") if words[0][:1] == "@" else words[0]
        program = re.sub(r"^python[\d.]+$", "python", path.rpartition("/")[2])
        words = [program.removesuffix(".exe"), *words[1:]]
        wrapper = " ".join(words[:2]) if " ".join(words[:2]) in programs.WRAPPERS else words[0]
        if words[:2] == ["command", "-v"]:
            break
        if wrapper not in programs.WRAPPERS:
            inner = _run_by(words)
            if not inner:
                break
            words = inner
            continue
        words = _after_options(words[len(wrapper.split()) :], programs.WRAPPERS[wrapper].split())
    return words


def _after_options(words: list[str], valued: list[str]) -> list[str]:
    """Past each option, variable, duration, and tool with its version."""
    names_tools = "--" in words
    at = 0
    while at < len(words) and re.match(r"-|\w+=|\d+[smh]?$|\{\}|\w+@\S+$", words[at]):
        if "@" in words[at] and not names_tools:
            return [words[at].partition("@")[0], *words[at + 1 :]]
        names_tools = names_tools and words[at] != "--"
        at += 2 if words[at] in valued else 1
    return words[at:]


def _run_by(words: list[str]) -> list[str]:
    """As in `pnpm --filter api exec jest`, and any program that only stands before git."""
    if words[0] in programs.RUNNERS - {"docker"}:
        executes = _operands(words[1:9], programs.RUNNER_OPTIONS)[:1] == ["exec"]
        return words[words.index("exec") + 1 :] if executes else []
    is_known = words[0] in programs.WELL_KNOWN or words[0] in programs.TAKE_NAMES
    if words[1:2] in (["run"], ["exec"]) and "--" in words and not is_known:  # as `doppler run --`
        return words[words.index("--") + 1 :]
    return words[words.index("git", 1) :] if "git" in words[1:6] and not is_known else []


def _operands(arguments: list[str], valued: frozenset[str]) -> list[str]:
    return [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if before not in valued and not re.match(r"[-+]|\w+=", word)
    ]


def effect_of(program: str, arguments: list[str]) -> Effect:
    if "--help" in arguments or "--collect-only" in arguments or arguments[-1:] == ["--version"]:
        return Effect.LOOKS
    if program in ("git", "jj", "gt"):
        return _git_effect(arguments)
    if (program, *arguments[:2]) == ("gh", "api", "graphql"):
        return Effect.CHANGES if any("mutation" in word for word in arguments) else Effect.LOOKS
    flags = programs.WRITING_FLAGS.get(program)
    if flags and any(re.match(flags, word) for word in arguments):
        return Effect.CHANGES
    if program == "find" and "-exec" in arguments[:-1]:
        inner, *its_arguments = arguments[arguments.index("-exec") + 1 :]
        return Effect.CHANGES if inner == "find" else effect_of(inner, its_arguments)
    if (
        program in programs.LOOKERS
        or program == "curl"
        or re.fullmatch(programs.LOOKING_CMDLET, program)
    ):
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
        return operands[:1] not in (["install"], ["init"], ["version"], ["cache"])
    if program in programs.FORMATTERS:
        return bool({"check", "--check", "-l"}.intersection(arguments))
    if program in _INTERPRETERS:
        if "--test" in arguments:
            return True
        if not operands or "-c" in arguments or "-e" in arguments:
            return False
        script = operands[0].rpartition("/")[2]
        return script not in _INTERPRETERS and _is_check(script, operands[1:])
    if program not in programs.RUNNERS:
        is_known = program in programs.WELL_KNOWN | programs.TAKE_NAMES | programs.CHORES
        has_the_verb = not is_known and not programs.CHECK_VERBS.isdisjoint(arguments[:1])
        return has_the_verb or re.fullmatch(programs.CHECK_SCRIPT, program) is not None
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
    changes_a_name = rest and not programs.LISTING_FLAGS.intersection(arguments)
    if verb in programs.LISTING_VERBS and not changes_a_name:
        return Effect.LOOKS
    return Effect.LOOKS if rest[:1] in (["list"], ["show"], ["get-url"]) else Effect.CHANGES
