"""What a projection by hand ends with."""

import sys
from collections import Counter
from pathlib import Path

from projector import agents
from projector.base.files import shown
from projector.base.text import plural
from projector.base.vocabulary import ESTIMATE_NOTE
from projector.cli.output import complain, ratio, say, say_json, tokens
from projector.install.registration import has_the_hook
from projector.store.capture import Result
from projector.store.index import LARGE_TOKENS
from projector.store.store import Store

_MOST_FOLDERS = 10
_NOTES = {
    "unchanged": "unchanged",
    "older": "kept as it was: this transcript is an older copy",
    "empty": "nothing to keep, so nothing was written",
    "forgotten": "forgotten, so nothing was written; name it with --force to bring it back",
    "excluded": "kept out by the settings, so nothing was written",
}
_TOTALS = {"older": "older copies", "empty": "with nothing to keep", "skipped": "not sessions"}


def has_failed(results: list[Result]) -> bool:
    only_others = bool(results) and all(result.state == "skipped" for result in results)
    return only_others or any(result.problem and result.state != "skipped" for result in results)


def report(results: list[Result], as_json: bool, only_problems: bool, brief: bool) -> None:
    if as_json and not only_problems:
        say_json([_as_json(result) for result in results])
    elif not only_problems:
        if not brief:
            for result in results:
                _describe(result, alone=len(results) == 1)
        if brief or len(results) > 1:
            _total(results)
    sys.stdout.flush()
    problems = [_problem(result, only_problems) for result in results]
    if all(result.state == "skipped" for result in results):
        problems = [result.problem for result in results]
    for problem in filter(None, dict.fromkeys(problems)):
        complain(problem)
    if any(result.row and not result.row.is_exact for result in results):
        complain(ESTIMATE_NOTE)


def report_strays(results: list[Result], strays: Store, as_json: bool) -> None:
    tell = complain if as_json else say
    left = [each for each in results if each.bundle and each.bundle.parent == strays.folder]
    if not left:
        return
    tell(f"No repository was found for {plural(len(left), 'session')}, whose folders are gone:")
    folders = Counter(each.header.cwd or "(unknown)" for each in left).most_common()
    for folder, count in folders[:_MOST_FOLDERS]:
        tell(f"  {count:>4}  {folder}")
    if folders[_MOST_FOLDERS:]:
        tell(f"  and {plural(len(folders) - _MOST_FOLDERS, 'more folder')}")
    tell("To place them, run `project-transcript --adopt FOLDER` in their repository.")


def report_missing_hooks(filled: set[tuple[str, Path]], as_json: bool) -> None:
    """A full store looks as if it kept itself up to date."""
    tell = complain if as_json else say
    for agent in agents.AGENTS:
        projects = sorted(project for name, project in filled if name == agent.name)
        without = [
            project
            for project in projects
            if agent.client.has_hooks and not has_the_hook(agent, project)
        ]
        if not without:
            continue
        install = f"project-transcript install --agent {agent.name}"
        tell(f"{agent.title} has no hook in these projects, so new sessions there are not kept:")
        for project in without:
            tell(f"  {shown(project)}")
        tell(f"Run `{install}` in each, or once with --user.")


def _problem(result: Result, unreported: bool) -> str:
    name, header = result.transcript or "standard input", result.header
    if result.state in ("failed", "skipped"):
        return result.problem if result.state == "failed" or result.needs_converting else ""
    if result.problem:
        return f"{name}: the bundle is partial: {result.problem}"
    if result.state == "empty" and unreported:
        return f"{name}: nothing to keep"
    if result.state == "written" and (header.damaged or header.unknown):
        counts = [(header.damaged, "damaged record"), (header.unknown, "unknown record")]
        return f"{name}: passed over {' and '.join(plural(*each) for each in counts if each[0])}"
    return ""


def _describe(result: Result, alone: bool) -> None:
    if result.state in ("empty", "forgotten", "excluded"):
        say(("- ", "dim"), f"{result.transcript or 'standard input'}: {_NOTES[result.state]}")
    row = result.row
    if not result.bundle or not row:
        return
    count = tokens(row.tokens, row.is_exact)
    saving = ratio(result.header.window, row.tokens, row.is_exact)
    note = f"  ({_NOTES[result.state]})" if result.state in _NOTES else ""
    large = row.tokens > LARGE_TOKENS
    if not alone:
        size, flag = f"  {count} tokens  {saving}".rstrip(), "  large" if large else ""
        say(("✓ ", "green"), shown(result.bundle), size, (flag, "yellow"), note)
        return
    say(("✓ ", "green"), (shown(result.bundle), "bold"), note)
    say(("  objective  ", "dim"), row.objective)
    if result.prompts or result.actions:
        kept = f"{plural(result.prompts, 'prompt')}, {plural(result.actions, 'action')}"
        say(("  kept       ", "dim"), kept)
    say(("  bundle     ", "dim"), (f"{count} tokens", "bold"))
    if saving:
        say(("  window     ", "dim"), f"{result.header.window:,} tokens")
        say(("  ratio      ", "dim"), (saving, "bold green"))
    if large:
        say((f"  warning    over {LARGE_TOKENS:,} tokens; `load` fits it to a budget", "yellow"))


def _total(results: list[Result]) -> None:
    states = Counter(result.state for result in results)
    counts = ", ".join(f"{count:,} {_TOTALS.get(state, state)}" for state, count in states.items())
    say((plural(len(results), "file"), "bold"), f": {counts}" if counts else "")
    stored = {each.bundle: (each.row, each.header) for each in results if each.bundle and each.row}
    if not stored:
        return
    exact = all(row.is_exact for row, _ in stored.values())
    count = sum(row.tokens for row, _ in stored.values())
    folders = {path.parent for path in stored}
    where = shown(next(iter(folders))) if len(folders) == 1 else plural(len(folders), "store")
    window = sum(header.window for _, header in stored.values())
    saving = f", from windows of {window:,} ({ratio(window, count, exact)})" if window else ""
    size = f"{tokens(count, exact)} tokens"
    say(f"{plural(len(stored), 'bundle')} in {where}: ", (size, "bold"), saving)
    if large := sum(row.tokens > LARGE_TOKENS for row, _ in stored.values()):
        say((f"{large:,} over {LARGE_TOKENS:,} tokens; `load` fits a bundle to a budget", "yellow"))


def _as_json(result: Result) -> dict[str, object]:
    row, header, saving = result.row, result.header, None
    if row and row.tokens and header.window:
        saving = round(header.window / row.tokens, 1)
    return {
        "state": result.state,
        "transcript": result.transcript and str(result.transcript),
        "session": header.session or None,
        "bundle": result.bundle and str(result.bundle),
        "prompts": result.prompts if result.counted else None,
        "actions": result.actions if result.counted else None,
        "tokens": row and row.tokens,
        "encoding": row and row.encoding,
        "window": header.window,
        "ratio": saving,
        "damaged": header.damaged,
        "unknown": header.unknown,
        "error": result.problem or None,
    }
