"""The chart of docs/benchmarks.md."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.compression import Session, survival_in

_LINES = (10, 100, 1000)
_BARS = (
    ("view at the peer's size", "load", "#1f6feb", -0.2),
    ("peer", "claude-handoff", "#adb5bd", 0.2),
)


def draw(sessions: list[Session], about: str, path: Path) -> None:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    sizes, kept = figure.subplots(1, 2, width_ratios=(3, 2))
    figure.suptitle(about, fontsize=10, color="#555555")

    known = [each for each in sessions if each.window]
    sizes.scatter(
        [each.window for each in known],
        [each.bundle for each in known],
        s=22,
        color="#1f6feb",
        zorder=2,
    )
    sizes.set(
        xscale="log",
        yscale="log",
        xlim=(1e4, 2.2e6),
        ylim=(100, 120_000),
        title="Each session and its bundle",
    )
    sizes.set(xlabel="Largest window (Claude's tokens)", ylabel="Bundle (cl100k_base tokens)")
    for ratio in _LINES:
        sizes.plot((1e4, 1e6), (1e4 / ratio, 1e6 / ratio), color="#cccccc", linewidth=0.8, zorder=1)
        sizes.annotate(
            f" {ratio:,} to 1", (1e6, 1e6 / ratio), color="#777777", fontsize=9, va="center"
        )
    for axis in (sizes.xaxis, sizes.yaxis):
        axis.set_major_formatter("{x:,.0f}")

    kinds = list(sessions[0].facts)
    labels = [kind.replace(" ", "\n", 1) for kind in kinds]
    for summary, name, colour, offset in _BARS:
        shares = [
            100 * count / (total or 1) for count, total in survival_in(summary, sessions).values()
        ]
        bars = kept.bar(
            [n + offset for n in range(len(kinds))], shares, 0.4, color=colour, label=name
        )
        kept.bar_label(bars, fmt="{:.3g}%", fontsize=8)
    kept.set(
        xticks=range(len(kinds)),
        xticklabels=labels,
        ylim=(0, 122),
        yticks=[],
        title="What survives at equal size",
    )
    kept.legend(frameon=False, ncols=2, loc="upper center")

    sizes.spines[["top", "right"]].set_visible(False)
    kept.spines[["top", "right", "left"]].set_visible(False)
    figure.savefig(path, dpi=110, metadata={"Software": None})
