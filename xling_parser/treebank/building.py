"""The lines of a sentence, from words that were made or rearranged in Python."""

from collections.abc import Mapping, Sequence

from xling_parser.treebank.cells import to_cell
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.tags import BLANK, Field
from xling_parser.treebank.words import MultiwordToken, Word


def checked_cells(place: str, columns: Mapping[str, object]) -> dict[str, str]:
    try:
        return {column: to_cell(column, value) for column, value in columns.items()}
    except ValueError as error:
        raise InputError(place, None, str(error)) from None


def rows_of(
    words: Sequence[Word], multiword_tokens: Sequence[MultiwordToken], empty_nodes: Sequence[str]
) -> list[str]:
    """The lines in CoNLL-U's order, numbered as `Sentence.from_words` describes."""
    if not words:
        raise InputError("the sentence", None, "there are no words")
    new_ids = _new_ids(words)
    # By the word that a line follows, then: the word itself, its empty nodes, the next word's range.
    rows: list[tuple[int, int, list[str]]] = []
    for node in empty_nodes:
        cells = node.split("\t")
        anchor, _, decimal = cells[0].partition(".")
        if len(cells) != len(Field) or anchor not in new_ids or not decimal.isdecimal() or "\n" in node:
            raise InputError("the sentence", None, f"{node!r:.40} is no empty node after one of the words")
        new_ids[cells[0]] = f"{new_ids[anchor]}.{decimal}"
        rows.append((int(new_ids[anchor]), 1, [new_ids[cells[0]], *cells[1:]]))
    for place, word in enumerate(words, 1):
        columns = checked_cells(f"word {place}", dict(zip(Word._fields[1:], word[1:], strict=True)))
        columns["head"] = new_ids.get(columns["head"], BLANK)
        rows.append((place, 0, [str(place), *columns.values()]))
    covered = 0
    for token in sorted(multiword_tokens):
        name = f"the token {token.first}-{token.last}"
        first, last = int(new_ids.get(str(token.first), 0)), int(new_ids.get(str(token.last), 0))
        if not covered < first < last:
            raise InputError(name, None, "expected two or more of the words, which no other token has")
        covered = last
        columns = dict.fromkeys(Word._fields[1:], BLANK)
        columns |= checked_cells(name, {"form": token.form, "feats": token.feats, "misc": token.misc})
        rows.append((first - 1, 2, [f"{first}-{last}", *columns.values()]))
    for _, _, cells in rows:
        cells[Field.DEPS] = _renumbered_deps(cells[Field.DEPS], new_ids)
    return ["\t".join(cells) for _, _, cells in sorted(rows, key=lambda row: row[:2])]


def _new_ids(words: Sequence[Word]) -> dict[str, str]:
    """From the ids that the words came with to their places."""
    is_numbered = any(word.id for word in words)
    new_ids = {"0": "0"}
    for place, word in enumerate(words, 1):
        if isinstance(word.id, str):
            raise TypeError(f"word {place} has the id {word.id!r:.40}; write Word(form=...), with keywords")
        if word.id and str(word.id) in new_ids:
            raise InputError(f"word {place}", None, f"an earlier word also has the id {word.id}; give it 0")
        if word.id or not is_numbered:
            new_ids[str(word.id or place)] = str(place)
    return new_ids


def _renumbered_deps(deps: str, new_ids: Mapping[str, str]) -> str:
    arcs = [arc.partition(":") for arc in deps.split("|")]
    kept = [(new_ids[head], label) for head, _, label in arcs if head in new_ids]
    kept.sort(key=lambda arc: [int(part) for part in arc[0].split(".")])
    return "|".join(f"{head}:{label}" for head, label in kept) or BLANK
