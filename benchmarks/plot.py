"""Draw docs/images/accuracy-speed.svg from the results of `benchmarks.speed` and `benchmarks.accuracy`."""

import json

from matplotlib.figure import Figure

from benchmarks.accuracy import MEANS_FILE
from benchmarks.corpora import PROJECT
from benchmarks.speed import RATES_FILE

if __name__ == "__main__":
    means, rates = json.loads(MEANS_FILE.read_text()), json.loads(RATES_FILE.read_text())
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, rate in rates.items():
        point, is_ours = (rate, means[name.lower()]), name.endswith("-en")
        axes.scatter(*point, color="#0072b2" if is_ours else "#d55e00", marker="o" if is_ours else "s")
        axes.annotate(name, point, xytext=(0, 7), textcoords="offset points", ha="center")
    axes.set(
        xscale="log", xlim=(200, 6e5), ylim=(0, 85), xlabel="words a second, one thread, mixed treebanks"
    )
    axes.set(ylabel="LAS, mean of 31 languages", title="Trained on English alone")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PROJECT / "docs" / "images" / "accuracy-speed.svg", metadata={"Date": None})
