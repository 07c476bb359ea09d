"""Running a study's cells, each at most once, from any number of processes."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xling_parser.compute import Compute
from xling_parser.study import training
from xling_parser.study.corpora import Split, Treebank, find_treebanks, missing_treebanks, training_splits
from xling_parser.study.plan import Cell, Kind, Study
from xling_parser.study.results import (
    Result,
    Training,
    count_outcomes,
    load_result,
    load_training,
    save_result,
    save_training,
)
from xling_parser.treebank.errors import InputError

logger = logging.getLogger(__name__)


class Runner:
    """`root` holds the treebanks. Each cell gets a folder in `work` and a file in `results`."""

    def __init__(self, study: Study, root: Path, work: Path, results: Path) -> None:
        root.stat()
        self.study, self.root, self.work, self.results = study, root.resolve(), work, results
        main = find_treebanks(study.treebanks, self.root)
        transfer = find_treebanks(study.transfer_treebanks, self.root) if study.transfer_model else []
        self._treebanks = {Kind.MAIN: main, Kind.TAG_ONLY: main, Kind.TRANSFER: transfer}
        for collection, found in ((study.treebanks, main), (study.transfer_treebanks, transfer)):
            if missing := missing_treebanks(collection, (treebank.name for treebank in found)):
                logger.warning("Missing, and left out for every model: %s", ", ".join(missing))
            if substitutes := [treebank.name for treebank in found if treebank.is_substitute]:
                logger.warning("Standing in for missing treebanks: %s", ", ".join(substitutes))

    def state(self, cell: Cell) -> str:
        """`done`, `running`, `trained`, `interrupted`, `changed`, `to do` or `no data`."""
        from filelock import Timeout

        try:
            if self._is_done(cell):
                return "done"
        except _NoData:
            return "no data"
        if (self.work / f"{cell.name}.lock").exists():
            try:
                with self._lock(cell, seconds=0):
                    pass
            except Timeout:
                return "running"
        record = self._record(cell)
        if record and self._is_current(cell, record):
            return "trained" if self._has_model(cell, record) else "interrupted"
        return "changed" if record or load_result(self.results, cell) else "to do"

    def run(self, cells: Sequence[Cell], compute: Compute, packages: Sequence[str] = ()) -> None:
        """
        `packages` register the user's own components.

        A cell without training data is skipped, unless that leaves nothing.
        """
        from filelock import Timeout

        absent: list[InputError] = []
        for number, cell in enumerate(cells, 1):
            heading = f"[{number}/{len(cells)}] {cell.name}"
            try:
                # The wait outlasts another process's look at the state.
                with self._lock(cell, seconds=1):
                    if not self._is_done(cell):
                        training.start_allennlp(compute, packages)
                        self._run_cell(cell, compute, heading)
                logger.info("%s: done", heading)
            except Timeout:
                logger.info("%s: left to the process that is running it", heading)
            except _NoData as error:
                absent.append(error)
                logger.warning("%s: skipped, as its source's files are missing", heading)
        if len(absent) == len(cells):
            raise absent[0]

    def _run_cell(self, cell: Cell, compute: Compute, heading: str) -> None:
        record, folder = self._record(cell), self.work / cell.name
        if not record or not self._is_current(cell, record):
            if record or load_result(self.results, cell):
                logger.warning("%s: its config or data has changed, so it starts again", heading)
            record = None
        if not record or not self._has_model(cell, record):
            logger.info("%s: %s in %s", heading, "recovering" if record else "training", folder)
            record = self._train(cell, record, compute)
        parse, targets, counts = training.load_parser(folder, compute), self._targets(cell), {}
        for number, treebank in enumerate(targets, 1):
            counts[treebank.name] = count_outcomes(treebank, parse(treebank.splits["test"].path))
            words, heads, arcs = map(sum, counts[treebank.name].sentences)
            scores = f"UAS {100 * heads / words:.2f}, LAS {100 * arcs / words:.2f}"
            logger.info("%s: %d/%d %s, %s", heading, number, len(targets), treebank.name, scores)
        save_result(self.results, cell, Result(record, counts))

    def _train(self, cell: Cell, record: Training | None, compute: Compute) -> Training:
        folder = self.work / cell.name
        if record is None or record.is_finished:
            if folder.exists():
                # It may have taken days to train, and the change may be a slip.
                folder.rename(self.work / f"{cell.name}.replaced-{time.time_ns()}")
            record = Training(config=cell.model.fingerprint, data=self._data_fingerprint(cell))
        train, dev = (",".join(str(split.path) for split in splits) for splits in self._splits(cell))
        seeds = dict.fromkeys(("random_seed", "numpy_seed", "pytorch_seed"), cell.seed)
        config = cell.model.evaluate(train, dev) | seeds
        record.attempts += 1
        record.threads, record.device = compute.threads, compute.device
        self._save_record(cell, record)
        wall, cpu = time.perf_counter(), time.process_time()
        try:
            training.train(config, cell.model.config, folder, compute)
            # An archive does not show this: AllenNLP also writes one when it is interrupted.
            record.is_finished = True
        finally:
            record.wall_seconds += round(time.perf_counter() - wall, 1)
            record.cpu_seconds += round(time.process_time() - cpu, 1)
            self._save_record(cell, record)
        return record

    def _splits(self, cell: Cell) -> tuple[list[Split], list[Split]]:
        own = [treebank for treebank in self._treebanks[cell.kind] if treebank.language == cell.source]
        train, dev = training_splits(own)
        # The report measures distances and losses from the source's test treebanks.
        if not train or not any("test" in treebank.splits for treebank in own):
            cause = f"the study's folders here need UD_*/{cell.source}_*-ud-train.conllu (or dev), and test"
            raise _NoData(self.root, None, cause)
        # A transfer matrix compares sources, and not all of them have a file to choose an epoch on.
        return train, [] if cell.kind == Kind.TRANSFER else dev

    def _targets(self, cell: Cell) -> list[Treebank]:
        return [
            treebank
            for treebank in self._treebanks[cell.kind]
            if "test" in treebank.splits
            and (cell.kind != Kind.TAG_ONLY or treebank.language in self.study.tag_only_languages)
        ]

    def _data_fingerprint(self, cell: Cell) -> str:
        return "/".join("+".join(split.fingerprint for split in splits) for splits in self._splits(cell))

    def _is_current(self, cell: Cell, record: Training) -> bool:
        return (record.config, record.data) == (cell.model.fingerprint, self._data_fingerprint(cell))

    def _has_model(self, cell: Cell, record: Training) -> bool:
        return record.is_finished and (self.work / cell.name / training.ARCHIVE).exists()

    def _is_done(self, cell: Cell) -> bool:
        self._splits(cell)
        result = load_result(self.results, cell)
        if result is None or not self._is_current(cell, result.training):
            return False
        scored = {(name, counts.fingerprint) for name, counts in result.treebanks.items()}
        return all(
            (target.name, target.splits["test"].fingerprint) in scored for target in self._targets(cell)
        )

    def _lock(self, cell: Cell, seconds: float) -> Any:
        """The system frees it when its process dies."""
        from filelock import FileLock

        self.work.mkdir(parents=True, exist_ok=True)
        return FileLock(self.work / f"{cell.name}.lock", timeout=seconds)

    def _record(self, cell: Cell) -> Training | None:
        return load_training(self.work / f"{cell.name}.json")

    def _save_record(self, cell: Cell, record: Training) -> None:
        save_training(self.work / f"{cell.name}.json", record)


class _NoData(InputError):
    """A cell's source language lacks the files that it needs."""
