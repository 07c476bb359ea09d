"""The tags that the annotator has confirmed, which count at once, before the parser has had its lesson."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from xling_parser.treebank.confirmation import confirmed
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import BLANK


class Memory:
    def __init__(self) -> None:
        self._tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.labels: Counter[str] = Counter()

    def count(self, sentences: Iterable[Sentence], times: int) -> None:
        """Add sentences with `times` 1, and take them away with -1."""
        known = confirmed(sentences)
        words = [word for sentence in known.sentences for word in sentence.words]
        for form, upos in [(word.form, word.upos) for word in words] + [word[:2] for word in known.words]:
            if upos != BLANK:
                self._tags[form.lower()][upos] += times
        for word in words:
            if word.deprel != BLANK:
                self.labels[word.deprel] += times

    def tag_of(self, form: str) -> str:
        """The one tag that a word has always had, or `_`."""
        tags = +self._tags.get(form.lower(), Counter())
        return next(iter(tags)) if len(tags) == 1 else BLANK
