"""Pictures of the paper's experiments."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .experiments import FEATURES, HIGHLIGHT_S, PAPER_CHUNK_S, TASKS, Result

_TITLES = {"in_play": "In play or stoppage", "stoppage_type": "Stoppage type", "highlight": "Highlight or not"}


def write_plots(results: Sequence[Result], out: Path) -> None:
    for task in TASKS:
        if shown := [r for r in results if r.task == task and r.seconds in (PAPER_CHUNK_S, HIGHLIGHT_S)]:
            figure = Figure(figsize=(4.4 * len(shown), 4.4), layout="constrained")
            figure.suptitle(f"{_TITLES[task]}, on {shown[0].seconds}-second chunks")
            for column, result in enumerate(shown, 1):
                _draw_confusion(figure.add_subplot(1, len(shown), column), result)
            figure.savefig(out / f"{task}.png", dpi=90)
    figure = Figure(figsize=(10, 4), layout="constrained")
    for column, task in enumerate(("in_play", "stoppage_type"), 1):
        _draw_chunk_lengths(figure.add_subplot(1, 2, column), task, results)
    figure.savefig(out / "chunk_length.png", dpi=90)


def _draw_confusion(axes: Axes, result: Result) -> None:
    shares = np.array(result.confusion) / np.sum(result.confusion, axis=1, keepdims=True)
    names, places = [name.replace("_", " ") for name in result.classes], range(len(result.classes))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares):
        axes.text(column, row, f"{share:.0%}", ha="center", va="center", color="white" if share > 0.55 else "black")
    caveat = f"too thin to say: {result.fewest_incidents} cases in a class" if result.too_thin else ""
    matches = f"{result.matches} match{'es' * (result.matches > 1)}"
    axes.set_title(f"{result.feature}: {result.accuracy:.1%} on {matches}\n{caveat}", fontsize=10)
    axes.set_xticks(places, names)
    axes.set_yticks(places, names)
    axes.set(xlabel="Predicted", ylabel="True")


def _draw_chunk_lengths(axes: Axes, task: str, results: Sequence[Result]) -> None:
    for feature in FEATURES:
        if line := [r for r in results if (r.task, r.feature) == (task, feature)]:
            thin = any(r.too_thin for r in line)
            label = f"{feature} (too thin to say)" if thin else feature
            axes.plot([r.seconds for r in line], [100 * r.accuracy for r in line], "o--" if thin else "o-", label=label)
            axes.legend()
    axes.set(
        title=_TITLES[task], xlabel="Chunk length (s)", ylabel="Mean accuracy (%)", ylim=(0, 100), xticks=range(1, 6)
    )
