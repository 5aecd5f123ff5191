"""`stats`."""

from collections import Counter as Tally
from pathlib import Path
from typing import Annotated

import typer

from projector.capture.batch import failure, sources
from projector.capture.measure import Measure, measure
from projector.cli.listing import listed, say_none
from projector.cli.options import AllOption, JsonOption, StoreOption, opened, paths_argument
from projector.cli.output import Styled, complain, ratio, say, say_json, table, tokens
from projector.errors import ProjectorError
from projector.reading.events import Kind
from projector.recall.catalog import day, label
from projector.store.index import LARGE_TOKENS
from projector.tokens.count import Counter
from projector.tokens.download import obtain
from projector.tokens.vocabulary import ESTIMATE_NOTE
from projector.triage.grid import GRID, Verdict
from projector.words import plural

_BAR = 24


def command(
    paths: Annotated[list[Path] | None, paths_argument("Transcripts or folders to count, row by row.")] = None,
    everywhere: AllOption = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what the stored sessions cost, or where a transcript's tokens went."""
    exact = _transcripts(paths, store, as_json) if paths else _stored(store, everywhere, as_json)
    if not exact:
        complain(ESTIMATE_NOTE)


def _stored(store: Path | None, everywhere: bool, as_json: bool) -> bool:
    found = listed(store, everywhere)
    exact = all(row.is_exact for _, row in found)
    window, count = sum(each.header.window for each, _ in found), sum(row.tokens for _, row in found)
    measured = sum(row.tokens for each, row in found if each.header.window)  # a ratio needs both of its sides
    large = sum(row.tokens > LARGE_TOKENS for _, row in found)
    if as_json:
        sessions = [
            {"session": row.session, "objective": row.objective, "encoding": row.encoding}
            | _cost(each.header.window, row.tokens, row.tokens)
            | {"large": row.tokens > LARGE_TOKENS}
            for each, row in found
        ]
        say_json({"sessions": sessions, "total": _cost(window, count, measured) | {"large": large, "exact": exact}})
    elif not found:
        say_none(store)
    else:
        rows: list[list[Styled]] = [
            [
                (each.short_id, "cyan"),
                day(each.header),
                f"{each.header.window:,}",
                tokens(row.tokens, row.is_exact),
                ratio(each.header.window, row.tokens, row.is_exact),
                ("!" * (row.tokens > LARGE_TOKENS), "yellow"),
                label(each.header)[:70],
            ]
            for each, row in found
        ]
        totals = (f"{window:,}", tokens(count, exact), ratio(window, measured, exact))
        rows.append([(text, "bold") for text in ("total", plural(len(found), "bundle"), *totals)])
        table(("session", "last active", "window", "bundle", "ratio", "", "about"), rows, ("window", "bundle", "ratio"))
        if large:
            say((f"! {large:,} over {LARGE_TOKENS:,} tokens; `load` fits a bundle to a budget", "yellow"))
    return exact


def _cost(window: int, count: int, measured: int) -> dict[str, object]:
    return {"window": window, "tokens": count, "ratio": round(window / measured, 1) if window and measured else None}


def _transcripts(paths: list[Path], store: Path | None, as_json: bool) -> bool:
    if any(path.exists() for path in paths):
        obtain()
    gate, counter = opened(store).gate, Counter()
    measures, problems = [], []
    for source in sources(paths):
        try:
            measures.append(measure(source.path, gate, counter))
        except ProjectorError as error:
            if (result := failure(source, error)).state == "failed":
                problems.append(result.problem)
    if measures:
        _report(measures, counter, as_json)
    for problem in problems:
        complain(problem)
    if problems:
        raise typer.Exit(1)
    if not measures:
        raise ProjectorError(f"no sessions in {', '.join(map(str, paths))}")
    return counter.is_exact


def _report(measures: list[Measure], counter: Counter, as_json: bool) -> None:
    found: Tally[Kind] = sum((each.found for each in measures), Tally())
    kept: Tally[Kind] = sum((each.kept for each in measures), Tally())
    total, count = found.total(), sum(each.bundle_tokens for each in measures)
    window, size = sum(each.bundle.header.window for each in measures), sum(each.file_bytes for each in measures)
    if as_json:
        rows = [
            {"row": kind.name.lower(), "verdict": row.verdict.value, "tokens": found[kind], "kept": kept[kind]}
            for kind, row in GRID.items()
        ]
        whole = {"transcripts": len(measures), "bytes": size, "conversation": total, "encoding": counter.encoding}
        say_json(whole | _cost(window, count, count) | {"rows": rows})
        return
    exact, widest = counter.is_exact, max([1, *found.values()])
    lines: list[list[Styled]] = []
    for kind, row in GRID.items():
        if found[kind] or kept[kind]:
            dropped = row.verdict is Verdict.DROP
            bar = ("░" if dropped else "█") * max(1, round(_BAR * found[kind] / widest))
            share = "dropped" if dropped else tokens(kept[kind], exact)
            lines.append([row.label, tokens(found[kind], exact), share, (bar, "dim" if dropped else "green")])
    lines.append(["header and compactions", "", tokens(count - kept.total(), exact)])
    lines.append([(text, "bold") for text in ("total", tokens(total, exact), tokens(count, exact))])
    table(("", "conversation", "bundle", "█ kept in short  ░ dropped"), lines, ("conversation", "bundle"))
    ratios = [
        f"{ratio(total, count, exact)} by conversation" * bool(count),
        f"{ratio(window, count, exact)} by window" * bool(window and count),
    ]
    say(
        f"\n{plural(len(measures), 'transcript')}, {size / 1e6:,.1f} MB: ",
        (", ".join(filter(None, ratios)) or "nothing to keep", "bold"),
    )
