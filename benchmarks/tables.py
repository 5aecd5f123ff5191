"""The results as Markdown tables, each under the name of its place in docs/benchmarks.md."""

import re
from collections.abc import Iterable, Sequence
from statistics import median

from benchmarks.compression import Session, survival_in
from benchmarks.handoff import CLIENT, Score
from benchmarks.speed import Race
from projector.store.index import LARGE_TOKENS


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---", *["--:"] * (len(headings) - 1)], *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _spread(values: Iterable[float], digits: int = 0) -> str:
    found = sorted(values)
    return (
        "{:,.{d}f} ({:,.{d}f} to {:,.{d}f})".format(median(found), found[0], found[-1], d=digits)
        if found
        else ""
    )


def compression(sessions: list[Session]) -> str:
    agents = sorted({each.agent for each in sessions})
    own = {agent: [each for each in sessions if each.agent == agent] for agent in agents}
    return "\n\n".join(_compression(agent, found) for agent, found in own.items())


def _compression(agent: str, sessions: list[Session]) -> str:
    def ratios(whole: str, *parts: str) -> list[str]:
        known = [each for each in sessions if getattr(each, whole)]
        return [
            _spread((getattr(each, whole) / getattr(each, part) for each in known), 1)
            for part in parts
        ]

    rows = [
        ["File bytes, to 1", *ratios("file_bytes", "bundle_bytes", "view_bytes")],
        ["Conversation tokens, to 1", *ratios("conversation", "bundle", "view")],
        ["Window (the agent's tokens), to 1", *ratios("window", "bundle", "view")],
        [
            "Size in tokens",
            _spread(each.bundle for each in sessions),
            _spread(each.view for each in sessions),
        ],
    ]
    headings = (f"{agent}: median (range)", "Bundle", "View")
    large = sum(each.bundle > LARGE_TOKENS for each in sessions)
    note = f"Bundles over {LARGE_TOKENS:,} tokens: {large} of {len(sessions)}."
    return f"{_table(headings, rows)}\n\n{note}"


def savings(sessions: list[Session]) -> str:
    totals = {
        row: [sum(each.rows[row][side] for each in sessions) for side in (0, 1)]
        for row in sessions[0].rows
    }
    whole, bundles = (
        sum(each.conversation for each in sessions),
        sum(each.bundle for each in sessions),
    )
    totals["headers and compaction marks"] = [0, bundles - sum(kept for _, kept in totals.values())]
    ranked = [
        *sorted(totals.items(), key=lambda row: row[1][1] - row[1][0]),
        ("**all**", [whole, bundles]),
    ]
    rows = [
        (row, f"{found:,}", f"{kept:,}", f"{(found - kept) / whole:.1%}")
        for row, (found, kept) in ranked
    ]
    return _table(
        ("Row of the grid", "In the conversations", "In the bundles", "Saved, of the whole"), rows
    )


def reference(session: Session) -> str:
    row = (
        f"{session.conversation:,}",
        f"{session.bundle:,}",
        f"{session.conversation / session.bundle:.0f} to 1",
    )
    return _table(
        ("Generated", "Conversation tokens", "Bundle tokens", "Ratio"),
        [("Reference session", *row)],
    )


def survival(sessions: list[Session]) -> str:
    found = {summary: survival_in(summary, sessions) for summary in sessions[0].survivors}
    headings = [
        "Found in",
        *(f"{kind}, of {total:,}" for kind, (_, total) in found["bundle"].items()),
    ]
    rows = [
        [summary, *(f"{kept:,} ({kept / (total or 1):.1%})" for kept, total in counts.values())]
        for summary, counts in found.items()
    ]
    return (
        f"{_table(headings, rows)}\n\n"
        f"The peer's summaries take {_spread(each.peer for each in sessions)} tokens."
    )


def handoff(scores: list[Score]) -> str:
    rows = []
    for summary in dict.fromkeys(each.summary for each in scores):
        own = [each for each in scores if each.summary == summary]
        at_compactions = [each for each in own if each.at_compaction]
        sizes = _spread(each.tokens for each in own)
        everywhere = _share(own) if summary != CLIENT else ""
        rows.append((summary, sizes, everywhere, _share(at_compactions)))
    return _table(("Facts found in", "Tokens", "At every cut", "At the compactions"), rows)


def _share(scores: list[Score]) -> str:
    found, needed = sum(each.found for each in scores), sum(each.needed for each in scores)
    return f"{found} of {needed} ({found / needed:.0%})" if needed else ""


def search(ranks: list[int | None], timings: dict[int, dict[str, str]]) -> str:
    first, near = (sum(rank is not None and rank < most for rank in ranks) for most in (1, 5))
    quality = f"The right session is first for {first} of {len(ranks)} queries"
    names = next(iter(timings.values()))
    rows = [(name, *(figures[name] for figures in timings.values())) for name in names]
    table = _table(("Time and memory", *(f"{size:,} bundles" for size in timings)), rows)
    return f"{quality}, and in the first five for {near}.\n\n{table}"


def memory(figures: dict[str, str]) -> str:
    return _table(("With kept notes", ""), figures.items())


def others(figures: dict[str, str]) -> str:
    return _table(("Other projects' sessions", "`load`"), figures.items())


def subagents(figures: dict[str, str]) -> str:
    return _table(("The files of 50 subagents", "Storing their session"), figures.items())


def speed(races: list[Race]) -> str:
    rows = [
        (
            each.input,
            f"{each.megabytes:,.1f} MB",
            f"{each.wait:.2f} s ({each.wait / each.peer_seconds:.2f})",
            f"{each.seconds:.2f} s ({each.seconds / each.peer_seconds:.2f})",
            f"{each.memory:,.0f} MB",
            f"{each.load:.2f} s ({each.load / each.peer_seconds:.2f})",
            f"{each.load_memory:,.0f} MB",
            f"{each.peer_seconds:.2f} s",
            f"{each.peer_memory:,.0f} MB",
        )
        for each in races
    ]
    ours = ("The client's wait (to peer)", "The whole job (to peer)", "Its memory")
    loading = ("`load` (to peer)", "Its memory")
    return _table(("Input", "Size", *ours, *loading, "Peer", "Its memory"), rows)


def scale(figures: dict[str, float]) -> str:
    return _table(
        ("Generated history", "Time"),
        [(name, f"{seconds:.2f} s") for name, seconds in figures.items()],
    )


def filled_in(page: str, tables: dict[str, str]) -> str:
    """Replace what stands between `<!-- name -->` and the next `<!-- end -->`."""
    return re.sub(
        r"(?s)(<!-- (\w+) -->).*?(<!-- end -->)", lambda m: f"{m[1]}\n{tables[m[2]]}\n{m[3]}", page
    )
