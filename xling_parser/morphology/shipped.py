"""The morphology of the source languages, one file for each."""

from functools import lru_cache
from pathlib import Path

from xling_parser.morphology.model import Morphology

FOLDER = Path(__file__).with_name("languages")
SUFFIX = ".bin"


@lru_cache(maxsize=32)
def shipped_morphology(code: str) -> Morphology | None:
    """None for a language that is no source, or whose treebank teaches none of the columns."""
    path = FOLDER / f"{code}{SUFFIX}"
    return Morphology.from_bytes(path.read_bytes()) if code.isalpha() and path.is_file() else None
