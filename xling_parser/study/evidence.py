"""The finished cells of a study, pooled by language so that every model is scored on the same words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from xling_parser.scoring.bootstrap import resampled_scores
from xling_parser.study import published
from xling_parser.study.corpora import missing_treebanks
from xling_parser.study.plan import Cell, Collection, Kind, Model, Study
from xling_parser.study.results import Counts, Result, load_result
from xling_parser.word_order.distance import distance


@dataclass(frozen=True)
class Language:
    """`remark` is `substitute`, `incomplete` or empty. `words` are those scored."""

    code: str
    treebanks: list[str]
    directions: np.ndarray
    words: int
    remark: str

    @property
    def name(self) -> str:
        return self.treebanks[0].removeprefix("UD_").partition("-")[0].replace("_", " ")

    @property
    def label(self) -> str:
        return self.code + "*" * bool(self.remark)

    @property
    def is_as_published(self) -> bool:
        """The number of words tells UD 2.2 from later releases of the same treebanks."""
        row = published.table("languages").get(self.code)
        ours = set(self.treebanks), str(self.words)
        return row is not None and ours == (set(published.treebanks()[self.code]), row["test_words_scored"])


class Pooled(NamedTuple):
    """One cell on one language."""

    scores: np.ndarray  # (1 + sample, 2) UAS and LAS as observed, then on resamples that all cells share
    parts: list[Counts]


class Evidence:
    """Reads results and configs, but no treebank. `remarks` say what is left out, and why."""

    def __init__(self, study: Study, folder: Path) -> None:
        self.study = study
        self.remarks: list[str] = []
        self.results: dict[str, Result] = {}
        self.pooled: dict[str, dict[str, Pooled]] = {}
        self._load(folder)
        languages = self._pool(study.treebanks, (Kind.MAIN, Kind.TAG_ONLY))
        source = next((language for language in languages if language.code == study.source), None)
        if languages and source is None:
            self.remarks.append(f"No model is compared: the results share no test file of {study.source}.")
        distances = {one.code: distance(source.directions, one.directions) for one in languages if source}
        self.languages = sorted(
            languages if source else [], key=lambda one: (one is not source, distances[one.code])
        )
        self.distances = np.array([distances[language.code] for language in self.languages])
        self.transfer_languages = self._pool(study.transfer_treebanks, (Kind.TRANSFER,))

    def finished(self, *kinds: Kind) -> list[Cell]:
        return [cell for cell in self.study.cells if cell.kind in kinds and cell.name in self.results]

    def runs(self, model: Model, kind: Kind) -> dict[int, dict[str, Pooled]]:
        """A model's finished cells of one kind, by seed and then by language."""
        cells = [cell for cell in self.finished(kind) if cell.model.name == model.name]
        return {cell.seed: self.pooled.get(cell.name, {}) for cell in cells}

    @property
    def published_columns(self) -> list[int]:
        """The places in `languages` whose scores can stand beside the paper's."""
        is_from_english = self.study.source == published.SOURCE
        return [place for place, one in enumerate(self.languages) if is_from_english and one.is_as_published]

    def _load(self, folder: Path) -> None:
        found = [(cell, result) for cell in self.study.cells if (result := load_result(folder, cell))]
        current = [
            (cell, result) for cell, result in found if result.training.config == cell.model.fingerprint
        ]
        data: dict[tuple[bool, str], Counter[str]] = {}
        for cell, result in current:
            data.setdefault((cell.kind == Kind.TRANSFER, cell.source), Counter())[result.training.data] += 1
        for cell, result in current:
            if result.training.data == data[cell.kind == Kind.TRANSFER, cell.source].most_common(1)[0][0]:
                self.results[cell.name] = result
        found_names, current_names = ([cell.name for cell, _ in pairs] for pairs in (found, current))
        self._remark(
            "Left out, as their config has changed", [n for n in found_names if n not in current_names]
        )
        self._remark(
            "Left out, as they were trained on other data than the rest",
            [name for name in current_names if name not in self.results],
        )

    def _remark(self, what: str, names: Sequence[str]) -> None:
        if names:
            self.remarks.append(f"{what}: {', '.join(names)}.")

    def _shared_treebanks(self, collection: Collection, cells: list[Cell]) -> dict[str, Counts]:
        """Those that the study wants, and of which every cell that should has scored the same text."""
        seen = {name: counts for cell in cells for name, counts in self.results[cell.name].treebanks.items()}
        wanted = {
            name: counts
            for name, counts in sorted(seen.items())
            if not collection.languages
            or name in collection.languages.get(counts.language, [])
            or (counts.is_substitute and counts.language in collection.languages)
        }

        def has_scored(cell: Cell, name: str) -> bool:
            counts = self.results[cell.name].treebanks.get(name)
            if cell.kind == Kind.TAG_ONLY and wanted[name].language not in self.study.tag_only_languages:
                return True
            return counts is not None and counts.fingerprint == wanted[name].fingerprint

        shared = {name: wanted[name] for name in wanted if all(has_scored(cell, name) for cell in cells)}
        scope = "the transfer matrix" if cells[0].kind == Kind.TRANSFER else "every model's scores"
        self._remark(f"No test file, so left out of {scope}", missing_treebanks(collection, seen))
        self._remark(
            f"Not scored alike by every cell, so left out of {scope}", sorted(wanted.keys() - shared)
        )
        self._remark(
            "Standing in for missing treebanks", [name for name in shared if shared[name].is_substitute]
        )
        return shared

    def _pool(self, collection: Collection, kinds: tuple[Kind, ...]) -> list[Language]:
        if not self.finished(kinds[0]):
            return []
        cells = self.finished(*kinds)
        shared, languages = self._shared_treebanks(collection, cells), []
        for code in sorted({counts.language for counts in shared.values()}):
            names = [name for name in shared if shared[name].language == code]
            parts = {
                cell.name: [self.results[cell.name].treebanks[name] for name in names]
                for cell in cells
                if cell.kind != Kind.TAG_ONLY or code in self.study.tag_only_languages
            }
            # Shape: (cell, outcome, sentence)
            sentences = np.array([np.hstack([part.sentences for part in own]) for own in parts.values()])
            right = sentences[:, 1:].reshape(2 * len(parts), -1).T
            scores = resampled_scores(sentences[0, 0], right, seed=int.from_bytes(code.encode(), "big"))
            for (name, own), columns in zip(parts.items(), np.hsplit(scores, len(parts)), strict=True):
                self.pooled.setdefault(name, {})[code] = Pooled(columns, own)
            remark = "incomplete" if set(collection.languages.get(code, [])) - set(names) else ""
            remark = "substitute" if shared[names[0]].is_substitute else remark
            directions = np.sum([shared[name].directions for name in names], axis=0)
            languages.append(Language(code, names, directions, int(sentences[0, 0].sum()), remark))
        return languages
