"""`stats`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from projector.base.errors import ProjectorError
from projector.base.text import keep_start, plural
from projector.base.tokens import TokenCounter
from projector.base.vocabulary import ESTIMATE_NOTE, obtain
from projector.cli.listing import say_none
from projector.cli.options import AllOption, JsonOption, StoreOption, chosen_stores, paths_argument
from projector.cli.output import Styled, complain, ratio, say, say_json, table, tokens
from projector.extract.grid import GRID
from projector.extract.measure import Measure, measure
from projector.model.tools import Kind
from projector.projects.batch import failure, inputs
from projector.projects.listing import listed
from projector.projects.names import day
from projector.projects.stores import chosen_store
from projector.store.index import LARGE_TOKENS

_BAR = 24


def command(
    paths: Annotated[
        list[Path] | None, paths_argument("Transcripts or folders to count, row by row.")
    ] = None,
    everywhere: AllOption = False,
    named_store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what the stored sessions cost, or where a transcript's tokens went."""
    if paths:
        exact = _transcripts(paths, named_store, as_json)
    else:
        exact = _stored(named_store, everywhere, as_json)
    if not exact:
        complain(ESTIMATE_NOTE)


def _stored(named_store: Path | None, everywhere: bool, as_json: bool) -> bool:
    sessions = listed(chosen_stores(named_store, everywhere))
    found = [(each, each.row) for each in sessions]
    exact = all(row.is_exact for _, row in found)
    window = sum(each.header.window for each, _ in found)
    count = sum(row.tokens for _, row in found)
    # A ratio needs both of its sides.
    measured = sum(row.tokens for each, row in found if each.header.window)
    large = sum(row.tokens > LARGE_TOKENS for _, row in found)
    if as_json:
        costs = [
            {"session": row.session, "objective": row.objective, "encoding": row.encoding}
            | _cost(each.header.window, row.tokens, row.tokens)
            | {"large": row.tokens > LARGE_TOKENS}
            for each, row in found
        ]
        total = _cost(window, count, measured) | {"large": large, "exact": exact}
        say_json({"sessions": costs, "total": total})
    elif not found:
        say_none(named_store)
    else:
        rows: list[list[Styled]] = [
            [
                (each.short_id, "cyan"),
                day(each.header),
                f"{each.header.window:,}",
                tokens(row.tokens, row.is_exact),
                ratio(each.header.window, row.tokens, row.is_exact),
                ("!" if row.tokens > LARGE_TOKENS else "", "yellow"),
                keep_start(each.label, 70),
            ]
            for each, row in found
        ]
        totals = (f"{window:,}", tokens(count, exact), ratio(window, measured, exact))
        rows.append([(text, "bold") for text in ("total", plural(len(found), "bundle"), *totals)])
        numeric = ("window", "bundle", "ratio")
        table(("session", "last active", *numeric, "", "about"), rows, numeric)
        if large:
            warning = f"! {large:,} over {LARGE_TOKENS:,} tokens; `load` fits a bundle to a budget"
            say((warning, "yellow"))
    return exact


def _cost(window: int, count: int, measured: int) -> dict[str, object]:
    saving = round(window / measured, 1) if window and measured else None
    return {"window": window, "tokens": count, "ratio": saving}


def _transcripts(paths: list[Path], named_store: Path | None, as_json: bool) -> bool:
    if any(path.exists() for path in paths):
        obtain()
    settings, counter = chosen_store(named_store).settings, TokenCounter()
    measures, problems = [], []
    for given in inputs(paths):
        try:
            measures.append(measure(given.transcript(), settings, counter))
        except ProjectorError as error:
            result = failure(given, error)
            if result.state == "failed":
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


def _report(measures: list[Measure], counter: TokenCounter, as_json: bool) -> None:
    found: Counter[Kind] = sum((each.found for each in measures), Counter())
    kept: Counter[Kind] = sum((each.kept for each in measures), Counter())
    total, count = found.total(), sum(each.bundle_tokens for each in measures)
    window = sum(each.bundle.header.window for each in measures)
    size = sum(each.file_bytes for each in measures)
    if as_json:
        rows = [
            {
                "row": kind.name.lower(),
                "verdict": "drop" if row.treatment.drops else row.treatment.value,
                "tokens": found[kind],
                "kept": kept[kind],
            }
            for kind, row in GRID.items()
        ]
        whole = {
            "transcripts": len(measures),
            "bytes": size,
            "conversation": total,
            "encoding": counter.encoding,
        }
        say_json(whole | _cost(window, count, count) | {"rows": rows})
        return
    exact, widest = counter.is_exact, max([1, *found.values()])
    lines: list[list[Styled]] = []
    for kind, row in GRID.items():
        if found[kind] or kept[kind]:
            dropped = row.treatment.drops
            bar = ("░" if dropped else "█") * max(1, round(_BAR * found[kind] / widest))
            share = "dropped" if dropped else tokens(kept[kind], exact)
            lines.append(
                [row.label, tokens(found[kind], exact), share, (bar, "dim" if dropped else "green")]
            )
    lines.append(["header and compactions", "", tokens(count - kept.total(), exact)])
    lines.append([(text, "bold") for text in ("total", tokens(total, exact), tokens(count, exact))])
    numeric = ("conversation", "bundle")
    table(("", *numeric, "█ kept in short  ░ dropped"), lines, numeric)
    ratios = []
    if count:
        ratios.append(f"{ratio(total, count, exact)} by conversation")
    if count and window:
        ratios.append(f"{ratio(window, count, exact)} by window")
    summary = ", ".join(ratios) or "nothing to keep"
    say(f"\n{plural(len(measures), 'transcript')}, {size / 1e6:,.1f} MB: ", (summary, "bold"))
