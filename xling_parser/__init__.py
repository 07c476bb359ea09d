"""Dependency trees for languages without a treebank. Start with `load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xling_parser.runtime.parser import Parser, load
    from xling_parser.treebank.errors import InputError
    from xling_parser.treebank.sentence import Sentence, Word
    from xling_parser.word_order.profile import Profile

__version__ = "0.3.0"
__all__ = ["InputError", "Parser", "Profile", "Sentence", "Word", "load"]

# Imported on first use, so that `xling --help` need not wait for Numba.
_MODULES = {
    "InputError": "treebank.errors",
    "Parser": "runtime.parser",
    "Profile": "word_order.profile",
    "Sentence": "treebank.sentence",
    "Word": "treebank.sentence",
    "load": "runtime.parser",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
