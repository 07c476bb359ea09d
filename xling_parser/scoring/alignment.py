"""
Matching the words of a gold file and a predicted one that may be split differently, as in CoNLL 2018.

Two words match if they cover the same characters. Around multiword tokens, whose words have no characters of
their own, they match by the longest common subsequence of their forms, whatever the case.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.scoring.cells import same_cells
from xling_parser.scoring.layout import Layout
from xling_parser.treebank.annotation import gold_heads
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.tags import Field

UNMATCHED = -1
# The subsequence of one stretch of multiword tokens takes a table of this many cells at most.
_MAX_TABLE_CELLS = 25_000_000


@dataclass(frozen=True, eq=False)
class Alignment:
    """Whole sentences of both files that hold the same text, with their words matched."""

    gold: Layout
    predicted: Layout
    partners: np.ndarray  # (predicted word,) the gold word that it matches, or `UNMATCHED`

    @cached_property
    def predicted_words(self) -> np.ndarray:
        """Those that are matched. Shape: (match,)"""
        return np.flatnonzero(self.partners != UNMATCHED)

    @cached_property
    def gold_words(self) -> np.ndarray:
        """Shape: (match,)"""
        return self.partners[self.predicted_words]

    @cached_property
    def same_cells(self) -> np.ndarray:
        """As `cells.same_cells`. Shape: (column, match)"""
        gold, predicted = self.gold.block, self.predicted.block
        sides = gold.text, gold.cells, self.gold_words, predicted.text, predicted.cells, self.predicted_words
        return np.asarray(same_cells(*sides))

    @cached_property
    def gold_heads(self) -> np.ndarray:
        """As `head_words` gives them. The file must hold trees. Shape: (gold word,)"""
        return head_words(self.gold.block, gold_heads(self.gold.block))

    @cached_property
    def predicted_heads(self) -> np.ndarray:
        return head_words(self.predicted.block, gold_heads(self.predicted.block))

    @cached_property
    def head_is_right(self) -> np.ndarray:
        """Whether both words are roots, or their heads match. Shape: (match,)"""
        expected, found = self.gold_heads[self.gold_words], self.predicted_heads[self.predicted_words]
        return np.asarray(expected == self.in_gold(found))

    def in_gold(self, heads: np.ndarray) -> np.ndarray:
        """Predicted heads, as `head_words` gives them, as the gold words that they match."""
        return np.append(self.partners, self.gold.block.word_count)[heads]


def head_words(block: Block, heads: np.ndarray, dependents: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The words that these IDs name, counted through the block. The root follows the last word."""
    before_sentence = np.repeat(block.offsets[:-1] - 1, np.diff(block.offsets))
    return np.where(heads == 0, block.word_count, before_sentence[dependents] + heads)


def align(gold: Iterable[Block], predicted: Iterable[Block]) -> Iterator[Alignment]:
    """Stream two files side by side. Their texts must be the same, spaces aside, or else their words."""
    streams = iter(gold), iter(predicted)
    held: list[Layout | None] = [None, None]
    while True:
        # Read on in whichever file is behind.
        sizes = [0 if layout is None else len(layout.characters) for layout in held]
        behind = [side for side in (0, 1) if sizes[side] == min(sizes)]
        blocks = {side: block for side in behind if (block := next(streams[side], None))}
        for side, block in blocks.items():
            old = held[side]
            held[side] = Layout.of(block if old is None else _joined(old.block, block))
        left, right = held
        if left is None and right is None:
            return
        if left is None or right is None:
            if blocks:
                continue
            [longer] = (layout.block for layout in held if layout)
            raise InputError(longer.path, longer.lines[0], "the other file ends before this sentence")
        if alignment := _word_for_word(left, right):
            yield alignment
            held = [None, None]
            continue
        _check_same_text(left, right, is_whole=not blocks)
        if not blocks:
            yield _matched(left, right)
            return
        counts = _common_sentences(left, right)
        if all(counts):
            pairs = [(layout.block, count) for layout, count in zip((left, right), counts, strict=True)]
            yield _matched(*(Layout.of(block.part(0, count)) for block, count in pairs))
            held = [Layout.of(block.part(n, len(block))) if n < len(block) else None for block, n in pairs]


def _joined(first: Block, second: Block) -> Block:
    return Block(
        first.path,
        np.concatenate([first.text, second.text]),
        np.concatenate([first.cells, second.cells + len(first.text)]),
        np.concatenate([first.lines, second.lines]),
        np.concatenate([first.offsets, second.offsets[1:] + first.word_count]),
        np.concatenate([first.spans, second.spans[1:] + len(first.text)]),
    )


def _word_for_word(gold: Layout, predicted: Layout) -> Alignment | None:
    """The alignment of the same words in the same sentences, which needs no search."""
    if not np.array_equal(gold.block.offsets, predicted.block.offsets):
        return None
    if not np.array_equal(gold.characters, predicted.characters):
        # One file may have "du" for "de le" and the other not, as after parsing a list of words.
        gold, predicted = Layout.of(gold.block, spell_out=True), Layout.of(predicted.block, spell_out=True)
    elif not np.array_equal(gold.ends, predicted.ends):
        return None
    alignment = Alignment(gold, predicted, np.arange(gold.block.word_count))
    return alignment if alignment.same_cells[Field.FORM].all() else None


def _check_same_text(gold: Layout, predicted: Layout, *, is_whole: bool) -> None:
    size = min(len(gold.characters), len(predicted.characters))
    differs = gold.characters[:size] != predicted.characters[:size]
    if differs.any():
        at = int(differs.argmax())
        (line, token), (gold_line, gold_token) = _token_at(predicted, at), _token_at(gold, at)
        raise InputError(
            predicted.block.path,
            line,
            f"the text goes on with {token!r}, but {gold.block.path}, line {gold_line}, has {gold_token!r}; "
            "both files need the same text, spaces aside",
        )
    shorter, longer = sorted((gold, predicted), key=lambda layout: len(layout.characters))
    if is_whole and len(longer.characters) > size:
        raise InputError(
            longer.block.path, _token_at(longer, size)[0], f"{shorter.block.path} lacks this word"
        )


def _token_at(layout: Layout, at: int) -> tuple[int, str]:
    """The line and the text of the token that has the byte `at`."""
    word = int(np.searchsorted(layout.ends, at, side="right"))
    return layout.block.lines[word], layout.characters[
        layout.starts[word] : layout.ends[word]
    ].tobytes().decode()


def _common_sentences(gold: Layout, predicted: Layout) -> tuple[int, int]:
    """How many sentences of each come before the last place where both end one, and on the same token."""
    _, left, right = np.intersect1d(gold.sentence_ends, predicted.sentence_ends, return_indices=True)
    gold_last, predicted_last = gold.last_words[left], predicted.last_words[right]
    is_safe = gold.starts[gold_last] == predicted.starts[predicted_last]
    is_safe &= gold.is_in_multiword[gold_last] == predicted.is_in_multiword[predicted_last]
    return (int(left[is_safe][-1]) + 1, int(right[is_safe][-1]) + 1) if is_safe.any() else (0, 0)


def _matched(gold: Layout, predicted: Layout) -> Alignment:
    for side in (gold, predicted):
        side.block.refuse(
            side.starts == side.ends, "the token is nothing but spaces, so it cannot be aligned"
        )
    numbers: dict[str, int] = {}

    def number(form: str) -> int:
        return numbers.setdefault(form.lower(), len(numbers))

    def form_numbers(layout: Layout) -> np.ndarray:
        if not (gold.is_in_multiword.any() or predicted.is_in_multiword.any()):
            return np.zeros(layout.block.word_count, np.int64)
        forms = layout.block.column(Field.FORM)
        # A word that is a token loses its spaces here too, but a word of a multiword token does not.
        return np.where(
            layout.is_in_multiword,
            forms.to_numbers(number),
            forms.to_numbers(lambda form: number("".join(form.split()))),
        )

    sides = [(side.starts, side.ends, side.is_in_multiword, form_numbers(side)) for side in (gold, predicted)]
    partners = np.full(predicted.block.word_count, UNMATCHED)
    stuck = _match_words(*sides[0], *sides[1], partners)
    if stuck != UNMATCHED:
        cause = "from here, the multiword tokens of the two files overlap for too many words to be aligned"
        raise InputError(predicted.block.path, predicted.block.lines[stuck], cause)
    return Alignment(gold, predicted, partners)


@compiled(nogil=True)
def _match_words(
    gold_starts: np.ndarray,
    gold_ends: np.ndarray,
    gold_is_part: np.ndarray,
    gold_forms: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    is_part: np.ndarray,
    forms: np.ndarray,
    partners: np.ndarray,
) -> int:
    """Fill `partners`. Return the predicted word at which a stretch proved too long, or `UNMATCHED`."""
    gold = word = 0
    while gold < len(gold_starts) and word < len(starts):
        if not gold_is_part[gold] and not is_part[word]:
            if gold_starts[gold] == starts[word] and gold_ends[gold] == ends[word]:
                partners[word] = gold
                gold, word = gold + 1, word + 1
            elif gold_starts[gold] <= starts[word]:
                gold += 1
            else:
                word += 1
            continue
        # A stretch begins with this multiword token. A plain word that began earlier is not in it.
        end = gold_ends[gold] if gold_is_part[gold] else ends[word]
        if not is_part[word] and starts[word] < gold_starts[gold]:
            word += 1
        elif not gold_is_part[gold] and gold_starts[gold] < starts[word]:
            gold += 1
        first_gold, first = gold, word
        # It grows until no multiword token of either file sticks out of it.
        while _is_within(gold_starts, gold_ends, gold_is_part, gold, end) or _is_within(
            starts, ends, is_part, word, end
        ):
            if word == len(starts) or (gold < len(gold_starts) and gold_starts[gold] <= starts[word]):
                end = max(end, gold_ends[gold]) if gold_is_part[gold] else end
                gold += 1
            else:
                end = max(end, ends[word]) if is_part[word] else end
                word += 1
        if (gold - first_gold) * (word - first) > _MAX_TABLE_CELLS:
            return first
        _match_forms(gold_forms[first_gold:gold], forms[first:word], first_gold, partners[first:word])
    return UNMATCHED


@compiled(nogil=True)
def _is_within(starts: np.ndarray, ends: np.ndarray, is_part: np.ndarray, word: int, end: int) -> bool:
    """A word of a multiword token belongs to a stretch if it starts in it, any other if it ends in it."""
    return word < len(starts) and (starts[word] < end if is_part[word] else ends[word] <= end)


@compiled(nogil=True)
def _match_forms(gold_forms: np.ndarray, forms: np.ndarray, first_gold: int, partners: np.ndarray) -> None:
    # Shape: (gold word + 1, word + 1), the length of the longest common subsequence from there on
    longest = np.zeros((len(gold_forms) + 1, len(forms) + 1), np.int32)
    for gold in range(len(gold_forms) - 1, -1, -1):
        for word in range(len(forms) - 1, -1, -1):
            if gold_forms[gold] == forms[word]:
                longest[gold, word] = longest[gold + 1, word + 1] + 1
            else:
                longest[gold, word] = max(longest[gold + 1, word], longest[gold, word + 1])
    gold = word = 0
    while gold < len(gold_forms) and word < len(forms):
        if gold_forms[gold] == forms[word]:
            partners[word] = first_gold + gold
            gold, word = gold + 1, word + 1
        elif longest[gold + 1, word] == longest[gold, word]:
            gold += 1
        else:
            word += 1
