"""What a parser tells its user, each thing once."""

import logging
import sys

import numpy as np

from xling_parser.runtime.cells import is_blank
from xling_parser.runtime.estimating import Passage
from xling_parser.treebank.block import Block
from xling_parser.treebank.tags import NO_TAG, Field

logger = logging.getLogger(__name__)

# Below this `Context.familiarity`, most arcs are wrong. A few words are too little to judge by.
UNKNOWN_BELOW, _FEWEST_WORDS = 0.8, 30


class Notices:
    def __init__(self) -> None:
        self._said: set[str] = set()

    def _is_new(self, topic: str) -> bool:
        is_new = topic not in self._said
        self._said.add(topic)
        return is_new

    def model_chosen(self, name: str, block: Block) -> None:
        if not self._is_new(name):
            return
        if name == "accurate":
            line = block.lines[(block.upos == NO_TAG).argmax()]
            message = "%s, line %d: a word has no UPOS tag, so the model is `accurate`, which tags words"
            logger.warning(message + " but is slower than `fast`", block.path, line)
        elif sys.stderr is not None and sys.stderr.isatty():
            logger.info("Every word is tagged, so the model is `fast`; `accurate` is about 10 LAS better")

    def unknown_language(self, blocks: list[Block], passages: list[Passage]) -> None:
        for sentences, context in passages:
            if context.familiarity >= UNKNOWN_BELOW or "language" in self._said:
                continue
            if np.concatenate([np.diff(block.offsets) for block in blocks])[sentences].sum() < _FEWEST_WORDS:
                continue
            places = [(block.path, line) for block in blocks for line in block.lines[block.offsets[:-1]]]
            self._said.add("language")
            logger.warning(
                "%s, line %d: the model does not know this language well, so many tags and arcs will be "
                "wrong. Teach it: `xling suggest` picks what to correct, and `xling adapt` learns from that. "
                "`xling annotate` does both in a browser.",
                *places[sentences[0]],
            )

    def stale_deps(self, given: Block, parsed: Block) -> None:
        if "deps" in self._said or (lacks_deps := is_blank(given.column(Field.DEPS))).all():
            return
        is_changed = np.zeros(given.word_count, np.bool_)
        for old, new in (
            (given.column(Field.HEAD), parsed.column(Field.HEAD)),
            (given.deprels, parsed.deprels),
        ):
            is_changed |= np.array(old.values)[old.ids] != np.array(new.values)[new.ids]
        if (is_stale := is_changed & ~lacks_deps).any() and self._is_new("deps"):
            message = "%s, line %d: DEPS (column 9) is left as it was, and no longer matches the new trees"
            logger.warning(message, given.path, given.lines[is_stale.argmax()])
