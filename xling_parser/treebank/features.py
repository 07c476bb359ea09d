"""The FEATS column as flags."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from xling_parser.treebank.block import Block

_REMEMBERED_CELLS = 2**14


class FeatureFlags:
    """One flag for each of `features`: a pair such as `Case=Nom`, or a bare name for its other values."""

    def __init__(self, features: Sequence[str]) -> None:
        self._places = {feature.lower(): place for place, feature in enumerate(features)}
        self._count = len(features)
        self._read = lru_cache(_REMEMBERED_CELLS)(self._read_cell)

    def __call__(self, block: Block) -> np.ndarray:
        """Shape: (word, feature)"""
        ids, cells = block.feats
        flags = np.frombuffer(b"".join(map(self._read, cells)), np.bool_)
        return flags.reshape(len(cells), self._count).take(ids, axis=0)

    def _read_cell(self, cell: str) -> bytes:
        flags = bytearray(self._count)
        for pair in "".join(cell.lower().split()).split("|"):
            name, _, values = pair.partition("=")
            for value in values.split(","):
                if (place := self._places.get(f"{name}={value}", self._places.get(name))) is not None:
                    flags[place] = True
        return bytes(flags)
