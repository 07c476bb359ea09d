"""How good an adapted model is, beside the model that it came from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xling_parser.runtime.trials import Trial
from xling_parser.scoring.attachment import is_scored_by_paper
from xling_parser.scoring.bootstrap import resampled_scores


class Estimate(NamedTuple):
    """A percentage with its 95% bootstrap interval over sentences."""

    value: float
    low: float
    high: float


class Measure(NamedTuple):
    before: Estimate
    after: Estimate
    change: Estimate


@dataclass(frozen=True)
class Report:
    """`measures` has those of UPOS, UAS and LAS that the sentences measured on allow."""

    measures: dict[str, Measure]
    sentences: int = 0
    words: int = 0
    was_held_back: bool = False

    @property
    def is_worse(self) -> bool:
        """By the last of the measures, which is the strictest."""
        return bool(self.measures) and list(self.measures.values())[-1].change.value < 0

    def __str__(self) -> str:
        if not self.measures:
            return "Not measured: that needs five annotated sentences or more, or --dev."
        source = "held-back" if self.was_held_back else "dev"
        lines = [f"On {self.sentences:,} {source} sentences ({self.words:,} words), with 95% intervals:"]
        lines.append(f"{'':6}{'before':>22}{'after':>22}{'change':>24}")
        for name, (before, after, change) in self.measures.items():
            old, new = ("{:.1f} [{:.1f}, {:.1f}]".format(*estimate) for estimate in (before, after))
            lines.append(f"{name:6}{old:>22}{new:>22}{'{:+.1f} [{:+.1f}, {:+.1f}]'.format(*change):>24}")
        if self.was_held_back:
            lines.append("`After` is a short trial without those sentences. The saved model has learnt more.")
        if self.sentences < 10:
            lines.append("So few sentences give only a rough idea, and the intervals may be too narrow.")
        return "\n".join(lines)


def compare(before: Trial, after: Trial, *, was_held_back: bool) -> Report:
    """Arcs are scored as in the paper, without punctuation and symbols."""
    gold, old, new = after.gold, before.outcomes, after.outcomes
    is_scored, measures = is_scored_by_paper(gold), {}
    counted = {
        "UPOS": (new.has_tag & after.model.description.tags_words, old.tag_is_right, new.tag_is_right),
        "UAS": (new.has_head & is_scored, old.head_is_right, new.head_is_right),
        "LAS": (new.has_arc & is_scored, old.arc_is_right, new.arc_is_right),
    }
    for name, (counts, *is_right) in counted.items():
        # Shape: (sentence, 3), of words counted, and of those right before and after.
        words = np.column_stack([counts, *(counts & right for right in is_right)])
        sums = np.add.reduceat(words, gold.offsets[:-1], dtype=np.int64)
        if len(sums := sums[sums[:, 0] > 0]):
            first, second = resampled_scores(sums[:, 0], sums[:, 1:]).T
            measures[name] = Measure(_estimate(first), _estimate(second), _estimate(second - first))
    return Report(measures, len(gold), gold.word_count, was_held_back)


def _estimate(replicates: np.ndarray) -> Estimate:
    return Estimate(float(replicates[0]), *np.percentile(replicates[1:], [2.5, 97.5]).tolist())
