"""Picking and mixing the cells of columns."""

import numpy as np

from xling_parser.treebank.columns import Column
from xling_parser.treebank.tags import BLANK


def choose(condition: np.ndarray, if_true: Column, if_false: Column) -> Column:
    ids = np.where(condition, if_true.ids, if_false.ids + len(if_true.values))
    return Column(ids, [*if_true.values, *if_false.values])


def is_blank(column: Column) -> np.ndarray:
    return column.to_numbers(lambda value: value == BLANK).astype(np.bool_)


def blank_column(word_count: int) -> Column:
    return Column(np.zeros(word_count, np.int64), [BLANK])
