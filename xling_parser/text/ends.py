"""Where sentences end, and which tokens are joined again: `Dr` with its stop, or `Hà` with `Nội`."""

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.text import linear
from xling_parser.text.boundaries import Boundaries
from xling_parser.text.characters import Characters, Kind
from xling_parser.text.hashing import Spans, Table
from xling_parser.text.tokens import Shape

_MOST_SPACES_IN_A_WORD = 4  # as in a French telephone number

# The cues are defined in `boundaries`. General templates name no word, so they suit any language.
END_GENERAL = linear.templates("""
    mark, mark spaced right_shape, mark left_kind spaced next_case, mark_form left next_case casing
    mark next_case casing, mark next_case casing right_shape left_kind, left right spaced next_case
    mark left_kind left_spaced spaced right_shape right_spaced, mark left_kind right_shape in_quotes
    mark left_kind in_brackets, mark word_shape next_shape, mark word_shape word_size has_vowel next_case
    mark word_shape before_shape next_case, mark word_shape next_shape after_shape
    mark abbreviation, abbreviation? next_case, mark dotted undotted word_size, mark inner_dotted
    mark word_shape word_known word_size, mark next_case next_habit, mark next_case next_known
    mark word_shape next_case next_habit, mark word_shape next_case next_known, abbreviation? next_known
    mark word_shape next_case next_size, mark word_shape next_case nouns, mark left_kind since
    mark word_shape since, mark left_kind until, mark next_case next_tag, mark word_tag next_case
    mark left_kind next_case opens_lines, mark word_shape before_tag, mark word_share word_size
    mark next_case strictness, mark next_case casing strictness, mark_form right_shape
    mark next_case next_share, mark left_kind right_shape, mark word_shape word_size
""")
END_SPELLING = linear.templates("""
    mark word, mark word next_case, mark next_case next, mark word_end next_case, mark before word_shape
    mark word_shape next, mark word_tag next_tag next_case, mark next_case after, mark next_case next_end
""")
STOP_GENERAL = linear.templates("""
    is_end, is_end word_shape, is_end abbreviation, is_end word_shape next_shape spaced, is_end right
    is_end word_shape word_size has_vowel, is_end dotted undotted, is_end word_shape word_known
    is_end word_shape before_shape
""")
STOP_SPELLING = linear.templates("is_end word, word")
SPACE_GENERAL = linear.templates("""
    left_shape right_shape, left_shape right_shape left_size right_size, pair, triple
    pair pair_before pair_after
    pair left_known right_known, before_shape left_shape right_shape after_shape, pair left_shape right_shape
""")
SPACE_SPELLING = linear.templates("""
    left, right, left right, left right_shape, left_shape right, before left, right after, left pair_after
    right pair_before, left right_known, left_known right
""")
PAUSE_GENERAL = linear.templates("""
    left_kind, left_kind right_shape, word_shape next_shape, opens_lines, closes_lines, word_size next_size
    next_case next_habit, next_case next_known, word_tag, next_tag, word_tag next_tag, spaced word_shape
    word_share, next_share, word_share next_share, next_share opens_lines, next_case casing
    next_case casing next_habit, next_case casing word_shape
""")
PAUSE_SPELLING = linear.templates("word, next, before, after, word_end, next_end")

# Stretches of more tokens than these are cut though no mark ends a sentence in them: in a text
# without punctuation, if only the stretch lacks it, and in any case.
_LONG_IN_TRANSCRIPT, _LONG_IF_BARE, _LONGEST = 32, 70, 300
_BARE = 0.02
# Headings and signatures run into the next sentence more often in treebanks than in text with its lines.
_UNMARKED_MARGIN = 0.7
_ABBREVIATION_MARGIN, _LETTER_MARGIN = 5.0, -2.5
_COMMON_IN_LOWER_CASE = 6
_LENGTH_SPREAD = 0.7


def without_footnotes(text: Characters, tokens: Spans) -> np.ndarray:
    """The numbers of the tokens that bear on where sentences end."""
    is_footnote = np.zeros(len(text.codes), bool)
    is_footnote[text.footnotes.positions()] = True
    return np.flatnonzero(~is_footnote[tokens.starts])


def find_ends(boundaries: Boundaries, weights: Table) -> np.ndarray:
    """Whether each token ends a sentence."""
    at = boundaries.end_candidates()
    is_end = boundaries.ends_line.copy()
    cues = boundaries.end_cues(at)
    scores = linear.scores(weights, linear.features(cues, END_GENERAL + END_SPELLING))
    is_end[at] = scores > _margins(cues)
    return is_end


def _margins(cues: linear.Cues) -> np.ndarray:
    """The score that an end needs. It is not 0 in the cases that one treebank shows too seldom to teach."""
    is_stop = cues["mark"] == Kind.STOP
    is_initial = is_stop & (cues["word_shape"] == Shape.INITIAL)
    # A word that is nearly always in lower case has its capital because it opens a sentence.
    opens = (cues["next_shape"] == Kind.UPPER) & (cues["next_known"] == _COMMON_IN_LOWER_CASE)
    # One language's abbreviation may be another's word.
    is_listed = (cues["abbreviation"] == 1) & ((cues["word_known"] == 0) | ~cues["has_vowel"] | ~opens)
    is_habitual = (cues["inner_dotted"] > 1) & (cues["word_size"] <= 4) & (cues["casing"] > 1) & ~opens
    is_abbreviation = is_stop & (cues["undotted"] == 0) & (is_listed | is_habitual)
    is_second_initial = is_initial & (cues["before_shape"] == Shape.INITIAL)
    return np.select(
        [cues["mark"] == 0, is_initial & opens, is_abbreviation | is_second_initial],
        [_UNMARKED_MARGIN, _LETTER_MARGIN, _ABBREVIATION_MARGIN],
    )


def add_pauses(boundaries: Boundaries, is_end: np.ndarray, weights: Table, usual_length: float) -> None:
    """Cut what is too long to be one sentence, at the likeliest places and into pieces of likely lengths."""
    stops = np.flatnonzero(is_end) + 1
    stretches = Spans(np.append(0, stops[:-1]), stops)
    lengths = stretches.lengths
    is_bare = np.add.reduceat(~boundaries.is_word, stretches.starts) < _BARE * lengths
    is_open = ~boundaries.follows_final[stops - 1]
    is_transcript = (
        is_open.mean() > 0.75 and lengths.mean() > _LONG_IN_TRANSCRIPT and (is_bare.all() or len(stops) > 3)
    )
    is_long = (
        (is_transcript & is_open) | ((is_bare | is_open) & (lengths > _LONG_IF_BARE)) | (lengths > _LONGEST)
    )
    stretches = stretches.at(is_long)
    if not len(at := stretches.positions()):
        return
    scores = linear.scores(weights, linear.features(boundaries.end_cues(at), PAUSE_GENERAL + PAUSE_SPELLING))
    scores[boundaries.is_before_closing[at]] -= 10
    scores[np.isin(boundaries.kinds[at], (Kind.COMMA, Kind.COLON, Kind.ELLIPSIS))] += 1
    # The lengths of sentences are about log-normal.
    sizes = np.arange(1, min(int(6 * usual_length), _LONGEST) + 1)
    length_scores = -0.5 * (np.log(sizes / (0.75 * usual_length)) / _LENGTH_SPREAD) ** 2 - 1
    is_end[at] = _best_pauses(scores, is_end[at], length_scores)


def pause_prior(usual_length: float) -> float:
    """The log odds of an end at any boundary. Pauses' weights say only how a boundary differs from that."""
    return -float(np.log(max(usual_length - 1, 1)))


def find_stop_joins(boundaries: Boundaries, is_end: np.ndarray, weights: Table) -> np.ndarray:
    """The tokens to which the full stop after them belongs."""
    at = np.flatnonzero(boundaries.is_before_stop & ~is_end)
    features = linear.features(stop_cues(boundaries, at, is_end), STOP_GENERAL + STOP_SPELLING)
    return at[(linear.scores(weights, features) > 0) | (boundaries.is_listed_with_stop(at) & ~is_end[at + 1])]


def stop_cues(boundaries: Boundaries, at: np.ndarray, is_end: np.ndarray) -> dict[str, np.ndarray]:
    is_closed = np.roll(np.isin(boundaries.kinds, (Kind.QUOTE, Kind.CLOSE)), -1) & ~boundaries.is_spaced
    return {**boundaries.end_cues(at + 1), "is_end": np.where(is_end, 1, 2 * is_closed)[at + 1]}


def find_space_joins(
    boundaries: Boundaries, is_end: np.ndarray, weights: Table, joins_letters: bool
) -> np.ndarray:
    """The tokens that form one word with the next, across a space."""
    at = space_candidates(boundaries, is_end, joins_letters)
    features = linear.features(boundaries.space_cues(at), SPACE_GENERAL + SPACE_SPELLING)
    joins = at[linear.scores(weights, features) > 0]
    # Each space is judged alone, so a list of unknown words could become one long word.
    _, chain, spaces = np.unique(joins - np.arange(len(joins)), return_inverse=True, return_counts=True)
    return joins[spaces[chain] <= _MOST_SPACES_IN_A_WORD]


def space_candidates(boundaries: Boundaries, is_end: np.ndarray, joins_letters: bool) -> np.ndarray:
    at = boundaries.space_candidates()
    is_number = boundaries.kinds == Kind.DIGIT
    return at[~is_end[at] & (joins_letters | (is_number[at] & is_number[at + 1]))]


def join(tokens: Spans, is_end: np.ndarray, joins: np.ndarray) -> tuple[Spans, np.ndarray]:
    """The tokens after each of `joins` has been joined with the next, and whether they end sentences."""
    is_last = np.ones(len(is_end), bool)
    is_last[joins] = False
    return Spans(tokens.starts[np.roll(is_last, 1)], tokens.stops[is_last]), is_end[is_last]


@compiled(nogil=True)
def _best_pauses(scores: np.ndarray, is_end: np.ndarray, length_scores: np.ndarray) -> np.ndarray:
    """`is_end` with the further ends that give the best sum of scores, by dynamic programming."""
    best, starts = np.zeros(len(scores) + 1), np.zeros(len(scores) + 1, np.int64)
    first = 0
    for stop in range(1, len(scores) + 1):
        best[stop] = -np.inf
        for start in range(max(first, stop - len(length_scores)), stop):
            total = best[start] + length_scores[stop - start - 1] + scores[stop - 1]
            if total > best[stop]:
                best[stop], starts[stop] = total, start
        if is_end[stop - 1]:
            first = stop
    found, stop = np.zeros(len(scores), np.bool_), len(scores)
    while stop:
        found[stop - 1] = True
        stop = starts[stop]
    return found
