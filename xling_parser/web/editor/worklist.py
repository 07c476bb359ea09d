"""Which sentence comes next: the file's unfinished ones, then the most useful of the corpus."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from xling_parser.treebank.sentence import Sentence
from xling_parser.web.editor.guesser import Guesser
from xling_parser.web.editor.store import Entry, Store
from xling_parser.web.editor.supply import Supply


class Worklist:
    """An offer is a sentence of the corpus that has been shown. It enters the file with its first change."""

    def __init__(self, store: Store, supply: Supply, guesser: Guesser) -> None:
        self._store, self._supply, self._guesser = store, supply, guesser
        self._offers: dict[int, Entry] = {}
        self._skipped: set[int] = set()
        self._sources_in_file: Counter[str] = Counter()
        # The corpus's chooser is used on this thread alone, while the annotator is busy with a sentence.
        self._background = ThreadPoolExecutor(1, "worklist")
        self._upcoming: Future[Sentence | None] | None = None

    def close(self) -> None:
        self._background.shutdown(cancel_futures=True)

    def note(self, new: Sequence[Entry], gone: Sequence[Entry]) -> None:
        """These entries have come into the file, and those have left it."""
        self._sources_in_file.update(source for entry in new for source in entry.sources)
        self._sources_in_file.subtract(source for entry in gone for source in entry.sources)
        self._background.submit(self._supply.learn, [entry.sentence for entry in new if entry.is_accepted])

    def offer(self, key: int) -> Entry | None:
        offer = self._offers.get(key)
        return None if offer is None or self._is_in_file(offer.sources) else offer

    def skip(self, entry: Entry) -> None:
        self._skipped.add(entry.key)
        self._skipped.update(key for key, offer in self._offers.items() if offer.sources == entry.sources)

    @property
    def skipped_count(self) -> int:
        return sum(entry.key in self._skipped for entry in self._unfinished())

    def unskip(self) -> None:
        self._skipped.clear()

    def next(self) -> Entry | None:
        waiting = [entry for entry in self._unfinished() if entry.key not in self._skipped]
        while not waiting and (sentence := self._take_upcoming()) is not None:
            # The choice was made ahead, and a join may have taken the sentence since.
            if not self._is_in_file((offer := self._offer_of(sentence)).sources):
                self._offers[offer.key] = offer
                waiting.append(offer)
        return waiting[0] if waiting else None

    def look_ahead(self) -> None:
        """Choose and score the following sentence in the background. Any thread may call this."""
        self._background.submit(self._prepare, self._upcoming)

    def neighbour(self, entry: Entry, side: int) -> Entry | None:
        """The sentence before (`side` -1) or after (1), in the corpus or else in the file."""
        beside = self._beside(entry, side)
        source = entry.sources[-1 if side > 0 else 0]
        if source not in self._supply or beside is not None and source in beside.sources:
            return beside
        if (sentence := self._supply.neighbour(source, side)) is None:
            return None
        fresh = Entry(sentence)
        if not self._is_in_file(fresh.sources):
            return fresh
        others = (each for each in self._store.entries[::side] if each.key != entry.key)
        return next((each for each in others if fresh.sources[0] in each.sources), None)

    def _beside(self, entry: Entry, side: int) -> Entry | None:
        if (place := self._store.places.get(entry.key)) is None:
            return None
        entries = self._store.entries
        places = range(place + side, len(entries) if side > 0 else -1, side)
        return next((entries[other] for other in places if not entries[other].is_word_list), None)

    def _unfinished(self) -> list[Entry]:
        drafts = [entry for entry in self._store.entries if entry.is_draft]
        return drafts + [offer for offer in self._offers.values() if not self._is_in_file(offer.sources)]

    def _is_in_file(self, sources: Sequence[str]) -> bool:
        return any(self._sources_in_file[source] > 0 for source in sources)

    def _take_upcoming(self) -> Sentence | None:
        sentence = (self._upcoming or self._choose()).result()
        self._upcoming = self._choose()
        return sentence

    def _choose(self) -> Future[Sentence | None]:
        return self._background.submit(self._supply.choose, self._is_in_file)

    def _offer_of(self, sentence: Sentence) -> Entry:
        return Entry(self._supply.split_again(sentence, self._guesser.parser))

    def _prepare(self, upcoming: Future[Sentence | None] | None) -> None:
        drafts = (entry for entry in self._store.entries if entry.is_draft)
        # The first draft is the one in hand.
        for draft in [entry for entry in drafts if entry.key not in self._skipped][1:2]:
            self._guesser.prepare(draft.sentence)
        if upcoming is not None and (sentence := upcoming.result()) is not None:
            self._guesser.prepare(self._offer_of(sentence).sentence)
