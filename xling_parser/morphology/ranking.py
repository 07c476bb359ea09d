"""A linear model that picks the edit for a word never seen, by the word and by the lemma it would give."""

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.morphology.choices import softmax
from xling_parser.morphology.edits import (
    ANCHOR_LETTERS,
    IS_FORM,
    IS_LEMMA,
    IS_LEMMA_WITH_TAG,
    Editor,
    Queries,
    piece_of,
)
from xling_parser.morphology.keys import MISSING, find, inner_loop, key_of, mix

_LONGEST_ENDING = 14
_MOST_CANDIDATES = 128
_FEATURE_COUNT = 20
_FEATS_FEATURES = 3  # the first ones
_EPOCHS = 5
_LEARNING_RATE = 0.2
# FEATS are predicted too, and are least sure for the very words that need an edit.
_FEATS_DROPOUT = 0.25
_DROPOUT = 0.15
_STEP = 1 / 8


def fit_edit_weights(editor: Editor, words: Queries, gold: np.ndarray, seed: int) -> np.ndarray:
    """A hashed table of weights, as int8. `gold` is (word, 2): an edit and the length of the ending."""
    random = np.random.default_rng(seed)
    weights = np.zeros(2 ** (len(gold).bit_length() + 4), np.float32)
    squares = np.full_like(weights, 0.1)
    dropout = np.where(np.arange(_FEATURE_COUNT) < _FEATS_FEATURES, _FEATS_DROPOUT, _DROPOUT)
    for _ in range(_EPOCHS):
        is_shown = random.random((len(gold), _FEATURE_COUNT)) >= dropout
        _train(editor, words, gold, random.permutation(len(gold)), is_shown, weights, squares)
    steps = np.rint(weights / _STEP).clip(-127, 127).astype(np.int8)
    return np.where(np.abs(steps) > 1, steps, np.int8(0))


@compiled(nogil=True, inline="always")
def _count(editor: Editor, key: int, fact: int) -> int:
    place = find(editor.facts, mix(key, fact))
    return editor.fact_counts[place] * (place != MISSING)


@inner_loop
def _candidates(
    editor: Editor, words: Queries, word: int, gold: tuple[int, int], edits: np.ndarray, features: np.ndarray
) -> int:
    """
    Fill in the `edits` (candidate, 2) that fit a word and their `features`, and return their number.

    In training, `gold` is the right edit and cut, and the word's own share is taken out of all counts.
    """
    letters, pieces = words.spellings.lower.letters, editor.pieces.letters
    form, tag, feats = words.forms[word], words.upos[word], words.feats[word]
    start, stop = words.spellings.lower.starts[form], words.spellings.lower.starts[form + 1] - 1
    tag_and_capitals = mix(tag, 32 * words.spellings.capitals[form])
    beginning = key_of(letters, start, min(start + 2, stop))
    count = 0
    for cut in range(min(_LONGEST_ENDING, stop - start) + 1):
        stem_stop = stop - cut
        ending = find(editor.endings, key_of(letters, stem_stop, min(stem_stop + ANCHOR_LETTERS, stop)))
        if ending == MISSING:
            continue
        whole_ending = key_of(letters, stem_stop, stop)
        ending_start = key_of(letters, stem_stop, min(stem_stop + 4, stop))
        last1 = key_of(letters, max(start, stem_stop - 1), stem_stop)
        last2 = key_of(letters, max(start, stem_stop - 2), stem_stop)
        last3 = key_of(letters, max(start, stem_stop - 3), stem_stop)
        last4 = key_of(letters, max(start, stem_stop - 4), stem_stop)
        for place in range(editor.ending_starts[ending], editor.ending_starts[ending + 1]):
            edit = editor.by_ending[place]
            # A rare edit is tried only with its own tags, which saves most of the work. Not so in training,
            # where it would always have the tag when it is right, and be overrated.
            if gold[0] == MISSING and not editor.uses.tags[edit] >> tag & 1:
                continue
            own = int((edit, cut) == gold)
            uses = editor.uses.counts[edit] - (edit == gold[0])
            old, old_size = piece_of(editor, edit, 0)
            fits = start + old_size <= stem_stop and (edit == 0 or uses > 0)
            at = 0
            while fits and at < old_size:
                fits = letters[start + at] == pieces[old + at]
                at += 1
            if not fits or count == _MOST_CANDIDATES:
                continue
            front, front_size = piece_of(editor, edit, 1)
            back, back_size = piece_of(editor, edit, 3)
            stem_size = stem_stop - start - old_size
            size = front_size + stem_size + back_size
            if size == 0:
                continue

            # The lemma's key, and on the way to it those of its last 2, 3, 4 and 6 letters.
            lemma = end2 = end3 = end4 = end6 = np.uint64(0)
            for at in range(size):
                if at < back_size:
                    letter = pieces[back + back_size - 1 - at]
                elif at < back_size + stem_size:
                    letter = letters[stem_stop - 1 - at + back_size]
                else:
                    letter = pieces[front + size - 1 - at]
                lemma = mix(lemma, letter)
                end2, end3 = lemma if at < 2 else end2, lemma if at < 3 else end3
                end4, end6 = lemma if at < 4 else end4, lemma if at < 6 else end6
            as_lemma = min(_count(editor, lemma, IS_LEMMA) - own, 2)
            with_tag = as_lemma > 0 and _count(editor, lemma, IS_LEMMA_WITH_TAG + tag) > own
            as_form = edit != 0 and _count(editor, lemma, IS_FORM) > 0
            familiarity = as_lemma + 4 * with_tag + 8 * as_form
            frequency = min(uses, 4)

            name = mix(edit, 0)
            with_ending = mix(name, whole_ending)
            keys = (
                mix(with_ending, feats),
                mix(mix(name, feats), last1),
                mix(mix(feats, 32 * cut), tag),
                mix(name, tag_and_capitals),
                mix(name, last1),
                mix(mix(name, tag), last2),
                mix(name, last4),
                mix(name, beginning),
                mix(name, ending_start),
                mix(with_ending, tag),
                mix(with_ending, last1),
                mix(with_ending, last2),
                mix(with_ending, last3),
                mix(end2, tag),
                mix(end3, tag),
                mix(end4, tag),
                end6,
                mix(familiarity, 16 * min(size, 6)),
                mix(mix(familiarity, 16 * (edit == 0)), tag),
                mix(frequency, 8 * (cut + old_size)),
            )
            for feature, key in enumerate(keys):
                features[count, feature] = mix(key, feature << 40) >> np.uint64(32)
            edits[count, 0], edits[count, 1] = edit, cut
            count += 1
    return count


@compiled(nogil=True)
def best_edits(editor: Editor, weights: np.ndarray, words: Queries) -> np.ndarray:
    edits = np.empty((_MOST_CANDIDATES, 2), np.int64)
    features = np.empty((_MOST_CANDIDATES, _FEATURE_COUNT), np.uint32)
    mask = np.uint32(len(weights) - 1)
    best = np.zeros((len(words.forms), 2), np.int64)
    no_gold = np.int64(MISSING), np.int64(MISSING)
    for word in range(len(best)):
        best_score = -(2**30)
        for candidate in range(_candidates(editor, words, word, no_gold, edits, features)):
            score = 0
            for feature in range(_FEATURE_COUNT):
                score += weights[features[candidate, feature] & mask]
            if score > best_score:
                best[word, 0], best[word, 1], best_score = edits[candidate, 0], edits[candidate, 1], score
    return best


@compiled(nogil=True, fastmath=True)
def _train(
    editor: Editor,
    words: Queries,
    gold: np.ndarray,
    order: np.ndarray,
    is_shown: np.ndarray,
    weights: np.ndarray,
    squares: np.ndarray,
) -> None:
    edits = np.empty((_MOST_CANDIDATES, 2), np.int64)
    features = np.empty((_MOST_CANDIDATES, _FEATURE_COUNT), np.uint32)
    scores = np.empty(_MOST_CANDIDATES, np.float32)
    mask = np.uint32(len(weights) - 1)
    for word in order:
        right = gold[word, 0], gold[word, 1]
        count = _candidates(editor, words, word, right, edits, features)
        right_candidate = MISSING
        for candidate in range(count):
            if (edits[candidate, 0], edits[candidate, 1]) == right:
                right_candidate = candidate
            scores[candidate] = 0
            for feature in range(_FEATURE_COUNT):
                scores[candidate] += weights[features[candidate, feature] & mask] * is_shown[word, feature]
        if right_candidate == MISSING:
            continue
        softmax(scores, count)
        for candidate in range(count):
            slope = scores[candidate] - (candidate == right_candidate)
            for feature in range(_FEATURE_COUNT if abs(slope) > 0.005 else 0):
                if is_shown[word, feature]:
                    slot = features[candidate, feature] & mask
                    squares[slot] += slope * slope
                    weights[slot] -= _LEARNING_RATE * slope / np.sqrt(squares[slot])
