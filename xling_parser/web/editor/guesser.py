"""Filling in what is not locked, with the newest parser."""

from collections.abc import Callable
from functools import lru_cache

from xling_parser.parser import Parser
from xling_parser.runtime.scored import Alternatives, ScoredSentence
from xling_parser.treebank.confirmation import without_guesses
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import BLANK
from xling_parser.web.editor.draft import ROOT, TEXT_FIELDS, Draft
from xling_parser.web.editor.memory import Memory

Forms = tuple[str, ...]
_KEPT_SENTENCES = 16


class Guesser:
    """The slow step, scoring a sentence's words, is done once. Each correction then only decodes."""

    def __init__(self, parser: Parser) -> None:
        self.memory = Memory()
        self._in_hand: Forms = ()
        self.use(parser)

    def use(self, parser: Parser) -> None:
        """Change parsers. Any thread may: the new one first scores the sentence that is being edited."""
        score = _scorer(parser)
        if self._in_hand:
            score(self._in_hand)
        self.parser, self._score = parser, score

    def prepare(self, sentence: Sentence) -> None:
        """Score a sentence ahead of its turn."""
        self._score(tuple(word.form for word in sentence.words))

    def complete(self, draft: Draft) -> None:
        """Guess every cell that is not locked."""
        parsed = self._scored(draft).decode(self._partial(draft))
        words = draft.words
        for word, guess in zip(words, parsed.words, strict=True):
            word.head = words[guess.head - 1] if guess.head else ROOT
            word.cells |= {field: str(guess[field]) for field in TEXT_FIELDS if field not in word.locked}

    def alternatives(self, draft: Draft) -> list[Alternatives]:
        """Each word's likely arcs and tags, given the locks."""
        return self._scored(draft).alternatives(self._partial(draft))

    def _partial(self, draft: Draft) -> Sentence:
        """The locked cells, and the tags that the annotator has given the same words here or before."""
        partial = without_guesses(draft.as_draft())
        here = {word.form.lower(): word.upos for word in partial if word.upos != BLANK}
        untagged = (word for word in partial if word.upos == BLANK)
        return partial.with_words(
            {
                word.id: {"upos": here.get(word.form.lower()) or self.memory.tag_of(word.form)}
                for word in untagged
            }
        )

    def _scored(self, draft: Draft) -> ScoredSentence:
        self._in_hand = forms = tuple(word.form for word in draft.words)
        return self._score(forms)


def _scorer(parser: Parser) -> Callable[[Forms], ScoredSentence]:
    @lru_cache(_KEPT_SENTENCES)
    def score(forms: Forms) -> ScoredSentence:
        return parser.score(list(forms))

    return score
