"""Find the command, run it, and turn an expected failure into one line and exit 1."""

import errno
import io
import os
import re
import sys
from importlib import import_module
from itertools import pairwise
from typing import Any

import typer
from typer.core import TyperCommand

from projector.base import news
from projector.base.errors import ProjectorError, explain
from projector.cli.output import complain

# Each is the function `command` in its module, which is imported only when it runs or is listed.
COMMANDS = {
    "install": "install",
    "load": "load",
    "recall": "recall",
    "why": "why",
    "log": "log",
    "browse": "browse",
    "read": "read",
    "search": "search",
    "list": "listing",
    "show": "show",
    "keep": "keep",
    "forget": "forget",
    "doctor": "doctor",
    "stats": "stats",
    "scrub": "scrub",
    "uninstall": "uninstall",
    "hook": "hook",
}
PROGRAM = "project-transcript"
_PURPOSE = "Carry on after /clear, and ask the project's past."
_WITHOUT_A_COMMAND = (
    "With a PATH or --all in place of a command, it stores old sessions. "
    "--install-completion sets up your shell's completion."
)
_TAKE_A_VALUE = ("--store", "--jobs", "--project", "--wait", "--agent", "--adopt")
_MAY_BE_EMPTY = ("--project", "--find", "--focus", "--since", "--until")
_COMPLETING = "_PROJECT_TRANSCRIPT_COMPLETE"
_COMPLETION_OPTIONS = {"--install-completion", "--show-completion"}


class _PlainHelp(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        """Without Python's types, such as <list[Path]>."""
        return re.sub(r" <[\w\[\]]+>", lambda found: " " * len(found[0]), super().get_help(ctx))


def run_command(arguments: list[str]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    _check_surroundings()
    if _COMPLETING in os.environ or _COMPLETION_OPTIONS.intersection(arguments[:1]):
        _complete(arguments)
    name, arguments = _split(arguments)
    meant = _meant(arguments[0]) if arguments and not name else ""
    if meant:
        complain(f"there is no command or file {arguments[0]!r}; did you mean `{PROGRAM} {meant}`?")
        sys.exit(2)
    if name != "hook" and _has_an_empty_name(arguments):
        complain("a name is empty; is a variable of your shell not set?")
        sys.exit(2)
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    wants_help = not arguments or "-h" in arguments or "--help" in arguments
    register = app.command(
        cls=_PlainHelp,
        help=_overview() if wants_help and not name else None,
        no_args_is_help=not name,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    register(import_module(f"projector.cli.{COMMANDS.get(name, 'project')}").command)
    try:
        try:
            app(arguments, prog_name=f"{PROGRAM} {name}".strip())
        finally:
            sys.stdout.flush()
            for line in news.take():
                complain(line)
    except (ProjectorError, OSError) as error:
        if not _is_closed_pipe(error):
            complain(explain(error))
            sys.exit(1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _has_an_empty_name(arguments: list[str]) -> bool:
    """An empty name would otherwise stand for none, and so for the last session, or for all."""
    for before, word in pairwise(["", *arguments]):
        if not word.strip() and before not in _MAY_BE_EMPTY:
            return True
        if word.startswith("--") and word.endswith("=") and word[:-1] not in _MAY_BE_EMPTY:
            return True
    return False


def _is_closed_pipe(error: Exception) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and not error.filename:
        return error.errno in (errno.EINVAL, errno.EPIPE)
    return isinstance(error, BrokenPipeError)


def _check_surroundings() -> None:
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115 (for the life of the process)
    if sys.stdout is None:
        sys.exit(f"{PROGRAM}: standard output is closed")
    try:
        os.getcwd()
    except FileNotFoundError:
        sys.exit(f"{PROGRAM}: the current folder was deleted; go to another one")


def _complete(arguments: list[str]) -> None:
    """Completion needs every command at once. This exits."""
    app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)
    for name, module in COMMANDS.items():
        app.command(name)(import_module(f"projector.cli.{module}").command)
    app(arguments, prog_name=PROGRAM, complete_var=_COMPLETING)


def _split(arguments: list[str]) -> tuple[str, list[str]]:
    """The command's name, if the first word that isn't an option is one, and the rest."""
    for position, word in enumerate(arguments):
        if word == "--":
            break
        is_a_value = position > 0 and arguments[position - 1] in _TAKE_A_VALUE
        if not word.startswith("-") and not is_a_value:
            if word in COMMANDS:
                return word, arguments[:position] + arguments[position + 1 :]
            break
    return "", arguments


def _meant(word: str) -> str:
    """What a word may be a slip for, since anything that is not a command is taken for a path."""
    if not word.isalpha() or os.path.lexists(word):
        return ""
    from difflib import get_close_matches

    close = get_close_matches(word, [*COMMANDS, "--help", "--version", "--all"], 1, 0.75)
    return close[0] if close else ""


def _overview() -> str:
    lines = [_PURPOSE, "", "\b", f"Commands ({PROGRAM} COMMAND --help):"]
    for name, module in COMMANDS.items():
        summary = import_module(f"projector.cli.{module}").command.__doc__.splitlines()[0]
        lines.append(f"  {name:<10} {summary}")
    return "\n".join([*lines, "", _WITHOUT_A_COMMAND])
