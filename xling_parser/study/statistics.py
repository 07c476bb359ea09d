"""Statistics across languages. Their intervals resample languages, which vary far more than sentences do."""

import numpy as np

from xling_parser.scoring.bootstrap import SAMPLES, Difference

LEAST_LANGUAGES = 5


def _resample(*series: np.ndarray) -> np.ndarray | None:
    """The languages known in every series, then resamples of them. Shape: (series, 1 + sample, language)"""
    known = np.array(series)[:, ~np.isnan(series).any(axis=0)]
    count = known.shape[1]
    if count < LEAST_LANGUAGES:
        return None
    draws = np.random.default_rng(0).integers(count, size=(SAMPLES, count))
    return known[:, np.vstack([np.arange(count), draws])]


def mean_across_languages(values: np.ndarray) -> Difference | None:
    samples = _resample(values)
    return None if samples is None else Difference.of(samples[0].mean(axis=1))


def correlation(x: np.ndarray, y: np.ndarray, *, of_ranks: bool = False) -> Difference | None:
    """Pearson's, or Spearman's; `None` with too few languages or a constant series."""
    if (samples := _resample(x, y)) is None:
        return None
    if of_ranks:
        from scipy.stats import rankdata

        samples = rankdata(samples, axis=2)
    centred = samples - samples.mean(axis=2, keepdims=True)
    spread = centred.std(axis=2).prod(axis=0)
    replicates = centred.prod(axis=0).mean(axis=1) / np.where(spread > 1e-9, spread, np.nan)
    return None if np.isnan(replicates[0]) else Difference.of(replicates)


def cluster(vectors: np.ndarray) -> np.ndarray:
    """SciPy's linkage of order vectors. Euclidean single linkage is what gives the paper's printed tree."""
    from scipy.cluster.hierarchy import linkage

    return np.asarray(linkage(vectors, "single", "euclidean"))
