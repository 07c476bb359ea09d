"""How much a language relies on function words, which tells how a noun without one is to be read."""

import numpy as np

from xling_parser.treebank.tags import UPOS_IDS

# Each tag with a middling rate: its words for each noun, name or verb. Stored models depend on both.
USUAL_RATES = {"ADP": 0.2, "DET": 0.12, "PRON": 0.12, "AUX": 0.1, "SCONJ": 0.04}
_USUAL = np.array(list(USUAL_RATES.values()))
_FUNCTION_TAGS = [UPOS_IDS[tag] for tag in USUAL_RATES]
_CONTENT_TAGS = [UPOS_IDS[tag] for tag in ("NOUN", "PROPN", "VERB")]
# Content words imagined at the usual rates before any are counted.
_PRIOR_WORDS = 15


def function_word_rates(tag_counts: np.ndarray) -> np.ndarray:
    """(..., tag) to (..., function tag)."""
    content = tag_counts[..., _CONTENT_TAGS].sum(-1, keepdims=True)
    return np.asarray((tag_counts[..., _FUNCTION_TAGS] + _PRIOR_WORDS * _USUAL) / (content + _PRIOR_WORDS))


def scaled_rates(rates: np.ndarray) -> np.ndarray:
    """From -1 for none, through 0 for the usual rate, towards 1."""
    return np.asarray((rates - _USUAL) / (rates + _USUAL))
