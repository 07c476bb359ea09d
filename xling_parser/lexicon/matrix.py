"""Alignment matrices in the text format of Smith et al. (2017), a row a line. A vector maps to `v @ M`."""

import math

import numpy as np

from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import StrPath, read_lines, write_whole


def read_matrix(path: StrPath, dim: int) -> np.ndarray:
    """Shape: (source feature, target feature)"""
    rows: list[list[float]] = []
    line = None
    for line, text in read_lines(path):
        if not (cells := text.split()):
            continue
        if len(cells) != dim:
            raise InputError(path, line, f"expected {dim} numbers between spaces, found {len(cells)}")
        if len(rows) == dim:
            raise InputError(path, line, f"expected {dim} rows, but there are more")
        rows.append([_number(cell, path, line) for cell in cells])
    if len(rows) < dim:
        raise InputError(path, line, f"the matrix ends after {len(rows)} of {dim} rows")
    return np.array(rows, np.float32)


def _number(cell: str, path: StrPath, line: int) -> float:
    try:
        if math.isfinite(value := float(cell)):
            return value
    except ValueError:
        pass
    raise InputError(path, line, f"{cell[:30]!r} is not a finite number such as -0.25")


def write_matrix(path: StrPath, matrix: np.ndarray) -> None:
    with write_whole(path) as file:
        np.savetxt(file, matrix, fmt="%.8e")
