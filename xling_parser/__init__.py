"""Dependency trees for languages without a treebank. Start with `load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xling_parser.drawing.documents import draw
    from xling_parser.parser import Parser, load
    from xling_parser.runtime.context import Context
    from xling_parser.treebank.errors import InputError, UsageError
    from xling_parser.treebank.offsets import locate
    from xling_parser.treebank.reading import read
    from xling_parser.treebank.sentence import Sentence
    from xling_parser.treebank.words import MultiwordToken, Token, Word
    from xling_parser.word_order.profile import Profile

__version__ = "0.4.0"
__all__ = [
    "Context",
    "InputError",
    "MultiwordToken",
    "Parser",
    "Profile",
    "Sentence",
    "Token",
    "UsageError",
    "Word",
    "draw",
    "load",
    "locate",
    "read",
]

# Imported on first use, so that `xling --help` need not wait for Numba.
_MODULES = {
    "Context": "runtime.context",
    "InputError": "treebank.errors",
    "MultiwordToken": "treebank.words",
    "Parser": "parser",
    "Profile": "word_order.profile",
    "Sentence": "treebank.sentence",
    "Token": "treebank.words",
    "UsageError": "treebank.errors",
    "Word": "treebank.words",
    "draw": "drawing.documents",
    "load": "parser",
    "locate": "treebank.offsets",
    "read": "treebank.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
