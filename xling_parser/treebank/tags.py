"""The fixed inventories of Universal Dependencies."""

from enum import IntEnum


class Field(IntEnum):
    """The ten columns of CoNLL-U."""

    ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)


STANDARD_COLUMNS = tuple(field.name for field in Field)
BLANK = "_"
ROOT_DEPREL = "root"

# A tag's id is its place here. Stored models depend on the order.
UPOS = (
    BLANK, "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN",
    "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip
NO_TAG = 0
ROOT_TAG = len(UPOS)
# CONJ is the name of CCONJ in UD 1.
UPOS_IDS = {tag: index for index, tag in enumerate(UPOS)} | {"CONJ": UPOS.index("CCONJ")}


def universal_deprel(deprel: str) -> str:
    """`nmod` for `nmod:poss`."""
    return deprel.partition(":")[0].strip().lower()


def universal_tag(tag: str) -> str | None:
    """`NOUN` for `noun`, and so on; `_` for `_`; None for what is no tag."""
    index = UPOS_IDS.get(tag.strip().upper())
    return None if index is None else UPOS[index]
