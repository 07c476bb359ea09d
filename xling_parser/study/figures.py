"""The report's drawings. Matplotlib is imported on use, and its settings are left as they were."""

import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np

from xling_parser.study.statistics import cluster, correlation

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes repeat the distinction.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
_MARKERS = "os^DvPX"
# For series that are not models, so that they are not taken for one.
_OTHER_STYLES = (("#000000", "<"), ("#E69F00", ">"))
_FAMILIES = ("Germanic", "Romance", "Slavic", "Uralic", "other")
_STYLE = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "text.parse_math": False,
    # Publishers refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.hashsalt": "xling",
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_WIDTH = 10

# Draws on an empty Matplotlib figure.
Drawing = Callable[[Any], None]
# By legend entry. Shape of each: (place,), or (place, 3) with the low and high ends of an interval.
Series = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Figure:
    """`name` is that of its files."""

    name: str
    caption: str
    draw: Drawing

    def render(self, formats: Sequence[str]) -> dict[str, bytes]:
        """The same bytes on every run."""
        from matplotlib import figure, style

        files = {name: io.BytesIO() for name in formats}
        with style.context(_STYLE, after_reset=True):
            canvas = figure.Figure(layout="constrained")
            self.draw(canvas)
            for name, file in files.items():
                canvas.savefig(file, format=name, metadata=_UNDATED.get(name))
        return {name: file.getvalue() for name, file in files.items()}


def dots(
    ticks: Sequence[str],
    x_label: str,
    panels: Mapping[str, Series],
    models: Iterable[str],
    *,
    zero: bool = False,
) -> Drawing:
    """
    A panel for each y label, over shared ticks. `zero` marks zero in the last, which holds differences.

    `models` holds the label of each of the study's, so that each has one colour in every figure.
    """
    styles = dict(zip(models, cycle(zip(_COLOURS, _MARKERS, strict=True))))

    def draw(canvas: Any) -> None:
        canvas.set_size_inches(max(_WIDTH, 0.35 * len(ticks)), 1 + 2.8 * len(panels))
        column = canvas.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
        for axes, (y_label, series) in zip(column, panels.items(), strict=True):
            for number, (label, values) in enumerate(series.items()):
                colour, marker = styles.get(label, _OTHER_STYLES[number % len(_OTHER_STYLES)])
                x = np.arange(len(ticks)) + (number - (len(series) - 1) / 2) * 0.8 / max(len(series), 4)
                if values.ndim == 2:
                    axes.vlines(x, values[:, 1], values[:, 2], colour, linewidth=1)
                y = values if values.ndim == 1 else values[:, 0]
                axes.plot(x, y, marker, color=colour, markersize=4 if len(ticks) > 12 else 6, label=label)
            for place in range(1, len(ticks), 2):
                axes.axvspan(place - 0.5, place + 0.5, color="#f4f4f4", linewidth=0, zorder=0)
            axes.set(ylabel=y_label, xlim=(-0.5, len(ticks) - 0.5))
            axes.grid(axis="y")
            axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=5, handletextpad=0, columnspacing=1)
        if zero:
            axes.axhline(0, color="#666666", linewidth=0.8, zorder=1)
        axes.set_xticks(range(len(ticks)), ticks, fontsize=9)
        axes.set_xlabel(x_label)

    return draw


def scatters(
    x_label: str, y_label: str, panels: Mapping[str, tuple[np.ndarray, np.ndarray, Sequence[str]]]
) -> Drawing:
    """Side by side, by title: each panel's x, y and the points' names."""

    def draw(canvas: Any) -> None:
        canvas.set_size_inches(_WIDTH, 4.4)
        row = canvas.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        for axes, (title, (x, y, _)) in zip(row, panels.items(), strict=True):
            axes.plot(x, y, "o", color=_COLOURS[0], markersize=4)
            if pearson := correlation(x, y):
                known = ~np.isnan(x + y)
                ends = np.array([x[known].min(), x[known].max()])
                axes.plot(
                    ends,
                    np.polyval(np.polyfit(x[known], y[known], 1), ends),
                    color="#cccccc",
                    linewidth=1,
                    zorder=1,
                )
                title = f"{title}: r = {pearson.mean:.2f} [{pearson.low:.2f}, {pearson.high:.2f}]"
            axes.set(title=title, xlabel=x_label)
            axes.margins(0.08)
            axes.grid()
        row[0].set_ylabel(y_label)
        canvas.draw_without_rendering()
        for axes, (x, y, names) in zip(row, panels.values(), strict=True):
            _name_points(axes, np.column_stack([x, y]), names)

    return draw


def _name_points(axes: Any, points: np.ndarray, names: Sequence[str]) -> None:
    """Put each name on a side of its point where it covers nothing, or leave it out."""
    from matplotlib.transforms import Bbox

    known = np.flatnonzero(~np.isnan(points).any(axis=1)).tolist()
    taken = [Bbox([centre, centre]).padded(3) for centre in axes.transData.transform(points[known])]
    sides = (
        (4, 0, "left", "center"),
        (-4, 0, "right", "center"),
        (0, 4, "center", "bottom"),
        (0, -4, "center", "top"),
    )
    for place in known:
        for x, y, horizontal, vertical in sides:
            options = {"textcoords": "offset points", "ha": horizontal, "va": vertical, "fontsize": 8}
            text = axes.annotate(names[place], points[place], (x, y), **options)
            text.set_bbox({"color": "white", "pad": 0, "linewidth": 0})
            if not (box := text.get_window_extent()).count_overlaps(taken):
                taken.append(box.padded(2))
                break
            text.remove()


def _leaf_order(vectors: np.ndarray) -> np.ndarray:
    from scipy.cluster.hierarchy import leaves_list

    return np.asarray(leaves_list(cluster(vectors)))


def dendrogram(vectors: np.ndarray, names: Sequence[str], families: Sequence[str]) -> Drawing:
    def draw(canvas: Any) -> None:
        from scipy.cluster import hierarchy

        canvas.set_size_inches(max(_WIDTH, 0.25 * len(names)), 6.5)
        axes = canvas.subplots()
        tree = hierarchy.dendrogram(
            cluster(vectors), labels=names, ax=axes, link_color_func=lambda _: "#555555", leaf_font_size=10
        )
        axes.collections[0].set_linewidth(0.8)
        axes.tick_params(axis="x", labelrotation=90, pad=9)
        axes.spines["bottom"].set_visible(False)
        axes.set_ylabel("Euclidean distance between order vectors")
        leaves = np.array(
            [families[leaf] if families[leaf] in _FAMILIES else "other" for leaf in tree["leaves"]]
        )
        for family, colour, marker in zip(_FAMILIES, _COLOURS, _MARKERS, strict=False):
            if len(x := axes.get_xticks()[leaves == family]):
                axes.plot(x, 0 * x, marker, color=colour, label=family, clip_on=False, zorder=3)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(_FAMILIES), handletextpad=0)

    return draw


def direction_map(
    shares: np.ndarray, vectors: np.ndarray, names: Sequence[str], types: Sequence[str]
) -> Drawing:
    """`shares` and `vectors` have shape (language, type). Both axes are ordered so that like adjoins like."""

    def draw(canvas: Any) -> None:
        canvas.set_size_inches(max(_WIDTH, 0.27 * len(names)), 10.5)
        axes, rows, columns = canvas.subplots(), np.argsort(-vectors.mean(axis=0)), _leaf_order(vectors)
        image = axes.imshow(
            shares.T[np.ix_(rows, columns)],
            cmap="cividis",
            vmin=0,
            vmax=1,
            aspect="auto",
            interpolation="none",
        )
        axes.set_xticks(range(len(columns)), np.array(names)[columns], fontsize=9)
        axes.set_yticks(range(len(rows)), np.array(types)[rows], fontsize=9)
        axes.tick_params(top=True, labeltop=True, length=0)
        axes.spines[:].set_visible(False)
        canvas.colorbar(image, label="Share of dependents before their head (white: rare type)", shrink=0.5)

    return draw


def transfer_map(
    scores: np.ndarray, distances: np.ndarray, sources: Sequence[str], targets: Sequence[str]
) -> Drawing:
    """The matrix, and beside it each pair of different languages against its distance."""

    def draw(canvas: Any) -> None:
        canvas.set_size_inches(max(_WIDTH, 0.6 * len(targets)), max(4.4, 0.3 * len(sources)))
        matrix, pairs = canvas.subplots(1, 2, width_ratios=(3, 2))
        image = matrix.pcolormesh(range(len(targets)), range(len(sources)), scores, cmap="cividis")
        for (row, column), score in np.ndenumerate(scores):
            colour = "black" if image.norm(score) > 0.5 else "white"
            matrix.text(column, row, f"{score:.0f}", color=colour, ha="center", va="center", fontsize=9)
        matrix.set_xticks(range(len(targets)), targets)
        matrix.set_yticks(range(len(sources)), sources)
        matrix.set(xlabel="Target", ylabel="Source", title="LAS", ylim=(len(sources) - 0.5, -0.5))
        abroad = np.not_equal.outer(np.array(sources, object), np.array(targets, object))
        pairs.plot(distances[abroad], scores[abroad], "o", color=_COLOURS[0], markersize=3.5)
        pairs.set(xlabel="Distance from source to target", ylabel="LAS", title="Pairs of different languages")
        pairs.grid()

    return draw
