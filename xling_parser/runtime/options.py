"""The choices that a user makes about parsing."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from xling_parser.runtime.context import Context
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.tags import Field
from xling_parser.word_order.profile import Profile

Order = Literal["auto", "none"] | Profile
# These columns for every word; or the useful columns, for the words without a tag or for every word.
Fill = frozenset[Field] | Literal["untagged", "everywhere"]
FILLABLE = {"lemma": Field.LEMMA, "feats": Field.FEATS, "xpos": Field.XPOS, "subtypes": Field.DEPREL}


@dataclass(frozen=True)
class Options:
    order: Order = "auto"
    confidence: bool = False
    keep_heads: bool = False
    projective: bool = False
    # With none, the model's own or else an estimate.
    context: Context | None = None
    # With none, each passage's language is recognised.
    language: str | None = None
    fill: Fill = "untagged"

    @property
    def names_columns(self) -> bool:
        return isinstance(self.fill, frozenset) and bool(self.fill)


DEFAULT_OPTIONS = Options()


def parse_fill(columns: str | Iterable[str]) -> Fill:
    """`auto`, `all`, `none`, or some of `FILLABLE`, in a list or between commas."""
    names = [name.strip().lower() for name in (columns.split(",") if isinstance(columns, str) else columns)]
    if names == ["auto"]:
        return "untagged"
    if names in (["all"], ["none"]):
        return frozenset(FILLABLE.values() if names == ["all"] else ())
    if unknown := [name for name in names if name not in FILLABLE]:
        raise UsageError(
            f"cannot fill {unknown[0]!r}; expected auto, all, none or some of {', '.join(FILLABLE)}"
        )
    return frozenset(FILLABLE[name] for name in names)
