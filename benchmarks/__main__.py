"""Run every benchmark, and write the JSON, the tables and the chart."""

import json
import os
import platform
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks import chart, generate, handoff, memory, others, scratch, search, speed, tables
from benchmarks.compression import study
from fixtures.rollouts import at_a_limit
from projector.agents.places import sessions_under
from projector.base.tokens import TokenCounter

ROOT = Path(__file__).parent.parent
STORES = (2000, 20_000)  # bundles
SIZES = (4, 40, 400, 1000)  # megabytes


def main(
    folders: Annotated[
        list[Path] | None, typer.Argument(exists=True, help="Transcripts, or else generated ones.")
    ] = None,
    questions: Annotated[
        Path | None, typer.Option(exists=True, help="Questions on the transcripts, to score views.")
    ] = None,
    queries: Annotated[
        Path | None, typer.Option(exists=True, help="Queries for the transcripts, to score search.")
    ] = None,
    tiny: Annotated[bool, typer.Option("--tiny", help="Only show that it all runs.")] = False,
    docs: Annotated[
        bool, typer.Option("--docs", help="Put the tables and the chart in docs/.")
    ] = False,
) -> None:
    folder = folders[0] if folders else None  # which the questions and the queries are about
    counter, runs = TokenCounter(), 1 if tiny else 5
    if not counter.is_exact:
        raise typer.BadParameter("the token vocabulary is missing; run this with `make bench`")
    with TemporaryDirectory(prefix="bench") as temporary:
        work = Path(temporary).resolve()
        scratch.move_into(work)
        if folder is None:
            for seed in range(3 if tiny else 30):
                generate.session(seed, turns=2 + seed).write(work / "generated")
            at_a_limit().write(work / "generated")
        found = [path for each in folders or [work / "generated"] for path in sessions_under(each)]
        studied = {path: session for path in found if (session := study(path, counter))}
        everyones = list(studied.values())
        # The peer reads only Claude Code's, so all but compression is measured on those.
        paths = [path for path, each in studied.items() if each.agent == "claude"]
        if not paths:
            raise typer.BadParameter("the folders hold no session of Claude Code's")
        sessions = [studied[path] for path in paths]
        reference = study(generate.reference().write(work), counter)
        assert reference
        origin = "real" if folder else "generated"
        races = [
            speed.race(f"The largest {origin} transcript", max(paths, key=os.path.getsize), runs),
            speed.race(f"All the {origin} ones, joined", speed.joined(paths, work), runs),
            *(
                speed.race("Generated", generate.sized(work, size), runs)
                for size in ((1,) if tiny else SIZES)
            ),
        ]
        asked = questions or generate.questions(work)
        answers = handoff.score(asked, folder if folder and questions else work / "asked", counter)
        typed = queries or generate.queries(work)
        ranks = search.ranks(typed, folder if folder and queries else work / "asked", work)
        searches = {size: search.at_scale(paths, size, work) for size in ((5,) if tiny else STORES)}
        kept = memory.figures(paths, 1e6 if tiny else 400e6, work, runs)
        beside = others.figures(3 if tiny else 5000, 1 if tiny else 2000, runs)
        delegated = {
            f"{size} MB": speed.with_subagents(size, work) for size in ((1,) if tiny else (10, 40))
        }
        scale = speed.at_scale(3 if tiny else 1000, runs)

    about = (
        f"{len(sessions)} {origin} sessions, "
        f"{sum(each.file_bytes for each in sessions) / 1e6:,.0f} MB"
    )
    machine = (
        f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}"
    )
    texts = {
        "setting": f"Input: {about}. Machine: {machine}.",
        "compression": tables.compression(everyones),
        "savings": tables.savings(sessions),
        "reference": tables.reference(reference),
        "survival": tables.survival(sessions),
        "handoff": tables.handoff(answers),
        "search": tables.search(ranks, searches),
        "memory": tables.memory(kept),
        "others": tables.others(beside),
        "speed": tables.speed(races),
        "subagents": tables.subagents(delegated),
        "scale": tables.scale(scale),
    }
    results = {"input": about, "machine": machine, "reference": reference._asdict(), "scale": scale}
    lists = {
        "sessions": [each._asdict() for each in everyones],
        "speed": [each._asdict() for each in races],
        "search": searches,
        "memory": kept,
        "others": beside,
        "subagents": delegated,
        "ranks": ranks,
        "handoff": [each._asdict() for each in answers],
    }
    out = ROOT / "build" / "bench"
    out.mkdir(parents=True, exist_ok=True)
    (out / "results.json").write_text(json.dumps(results | lists, indent=1), "utf-8")
    chart.draw(sessions, about, out / "benchmarks.png")
    print(*texts.values(), f"The JSON and the chart are in {out}", sep="\n\n")
    if docs:
        page = ROOT / "docs" / "benchmarks.md"
        page.write_text(tables.filled_in(page.read_text("utf-8"), texts), "utf-8")
        shutil.copy(out / "benchmarks.png", page.parent)


typer.run(main)
