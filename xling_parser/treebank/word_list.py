"""A user's list of words with their tags, as it is typed or saved from a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import IO, NamedTuple

from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import StrPath, display_name, read_lines
from xling_parser.treebank.tags import BLANK, UPOS, universal_tag


class ListedWord(NamedTuple):
    """One line of a word list. A word with several tags has several lines."""

    form: str
    upos: str
    lemma: str = BLANK
    feats: str = BLANK


_USUAL_COLUMNS = {field: place for place, field in enumerate(ListedWord._fields)}
_HEADER = ("word", "upos", "lemma", "feats")
_HEADINGS = {
    **dict.fromkeys(["word", "words", "form", "word form", "wordform", "token"], "form"),
    **dict.fromkeys(["upos", "upostag", "upos tag", "pos", "pos tag", "tag", "part of speech"], "upos"),
    **dict.fromkeys(["lemma", "lemmas"], "lemma"),
    **dict.fromkeys(["feats", "ufeats", "features"], "feats"),
}
_SAMPLE_LINES = 200
# A spreadsheet runs a cell that starts with one of these as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@]")
_FORMULA_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|ERROR!)|Err:5\d\d")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_ENDS_IN_A_TAG = re.compile(rf"[ ,;/]({'|'.join(UPOS[1:-1])})$")
_FEATURE = re.compile(r"[A-Za-z][\w\[\]]+=\w[^=|\s]*")


def read_word_list(path: StrPath) -> list[ListedWord]:
    """
    Read a word and its UPOS on each line, then optionally a lemma and FEATS. Repeats are dropped.

    A header row may name the columns, in any order and among others. Rows with no tag are skipped.
    """
    name, lines = display_name(path), [text for _, text in read_lines(path)]
    separator = max("\t,;", key=lambda separator: _rows_with_a_tag(lines[:_SAMPLE_LINES], separator))
    columns = _USUAL_COLUMNS
    words: dict[ListedWord, None] = {}
    for line, cells in _from_header_on(_rows(lines, separator, name)):
        if header := _header(cells):
            columns = header
            continue
        # With no header to say otherwise, an empty cell before a tag only lines the tags up.
        while columns is _USUAL_COLUMNS and cells[1:2] == [""] and any(map(_is_tag, cells[2:])):
            del cells[1]
        entry = {
            field: cells[place] for field, place in columns.items() if place < len(cells) and cells[place]
        }
        if not entry or _is_comment(cells):
            continue
        if entry.get("upos", BLANK) != BLANK:
            words[_checked(entry, name, line)] = None
        elif _ENDS_IN_A_TAG.search(entry.get("form", "")):
            raise InputError(name, line, f"expected {separator!r} between the word and its tag")
    if not words:
        raise InputError(name, None, "no word has a tag; expected lines such as `dog`, a tab, `NOUN`")
    return list(words)


def write_word_list(
    file: IO[bytes], words: Iterable[ListedWord], notes: Mapping[str, Iterable[object]] | None = None
) -> None:
    """Write a header and rows, with tabs. `notes` are further columns, which reading passes over."""
    notes, text = notes or {}, io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow([*_HEADER, *notes])
    for word, *further in zip(words, *notes.values(), strict=True):
        cells = [word.form, *("" if value == BLANK else value for value in word[1:]), *map(str, further)]
        one_line_cells = (re.sub(r"[\t\n\r]", " ", cell).strip() for cell in cells)
        writer.writerow([f"'{cell}" if _FORMULA.match(cell) else cell for cell in one_line_cells])
    file.write(text.getvalue().encode())


def _rows_with_a_tag(lines: Sequence[str], separator: str) -> int:
    """How well `separator` fits: the lines in which it sets apart a tag, or the heading of the tags."""
    if separator == "\t":
        # In `dog, NOUN` it is the comma that separates, not the space.
        rows = [_typed_cells(line) for line in lines if "\t" in line or not re.search(r"\S[,;] ", line)]
    else:
        rows = [[cell.strip('" ') for cell in line.split(separator)] for line in lines]
    return sum(any(map(_is_tag, cells[1:])) or bool(_header(cells)) for cells in rows)


def _rows(lines: Sequence[str], separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells."""
    if separator == "\t":
        yield from ((line, _tidy(_typed_cells(text))) for line, text in enumerate(lines, 1))
        return
    # A spreadsheet quotes the words `,` and `"`, but a person does not.
    bare_mark = re.compile(rf'^([{separator}"])(?={separator} *({"|".join(UPOS[1:])})\b)', re.IGNORECASE)
    quoted = (
        bare_mark.sub(lambda mark: '"' + mark[1].replace('"', '""') + '"', f"{text}\n") for text in lines
    )
    reader, line = csv.reader(quoted, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            yield line, _tidy(cells)
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(name, line, "a cell opens with a quotation mark but does not end with one") from None


def _typed_cells(text: str) -> list[str]:
    """Cut at tabs. Spaces serve where there is no tab, and the word then runs up to the first tag."""
    parts = text.split()
    tags = [place for place, part in enumerate(parts) if place and _is_tag(part)]
    if "\t" in (text.rstrip() if tags else text):
        cells = [cell.strip() for cell in text.split("\t")]
        return [match[1].replace('""', '"') if (match := _QUOTED.fullmatch(cell)) else cell for cell in cells]
    # `# noun` heads a section.
    if parts[:1] == ["#"] and " ".join(parts[1:2]).upper() not in ("SYM", "PUNCT"):
        return [text]
    end = next((place for place in tags if parts[place].isupper()), tags[0] if tags else 1)
    return [" ".join(parts[:end]), *parts[end:]]


def _tidy(cells: Iterable[str]) -> list[str]:
    texts = (unicodedata.normalize("NFC", " ".join(cell.strip("\ufeff").split())) for cell in cells)
    return [text.removeprefix("'") if _FORMULA.match(text) else text for text in texts]


def _from_header_on(rows: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    """The rows, less any title above the header."""
    opening = list(islice(rows, _SAMPLE_LINES))
    for place, (_, cells) in enumerate(opening):
        if _header(cells):
            opening = opening[place:]
            break
        if any(map(_is_tag, cells[1:])):
            break
    yield from opening
    yield from rows


def _header(cells: Sequence[str]) -> dict[str, int]:
    """The place of each field, if this row is a header. Else nothing."""
    columns: dict[str, int] = {}
    for place, cell in enumerate(cells):
        if field := _HEADINGS.get(cell.strip("#: ").lower().replace("_", " ").replace("-", " ")):
            columns.setdefault(field, place)
    if columns.get("upos") == 1:
        columns.setdefault("form", 0)
    is_header = {"form", "upos"} <= columns.keys() and not any(map(_is_tag, cells))
    return columns if is_header else {}


def _is_tag(cell: str) -> bool:
    return universal_tag(cell) not in (None, BLANK)


def _is_comment(cells: Sequence[str]) -> bool:
    """`#` and `#hashtag` are words if they have a tag."""
    return cells[0].startswith("#") and (" " in cells[0] or not any(map(_is_tag, cells[1:])))


def _checked(entry: dict[str, str], name: str, line: int) -> ListedWord:
    form, upos = entry.get("form"), universal_tag(entry["upos"])
    feats = entry.get("feats", BLANK).replace(" ", "")
    if upos is None:
        cause = (
            f"{entry['upos']!r:.40} is not a universal tag; expected one of {', '.join(UPOS[1:])}. "
            f"A word with several tags has several lines, and a header reads: {', '.join(_HEADER)}"
        )
    elif form is None:
        cause = "there is a tag but no word"
    elif damage := next(filter(_FORMULA_ERROR.fullmatch, entry.values()), None):
        cause = f"{damage} is what a spreadsheet leaves of a word that it took for a formula; put ' before it"
    elif feats != BLANK and not all(map(_FEATURE.fullmatch, feats.split("|"))):
        cause = f"the features are {entry['feats']!r:.40}; expected pairs such as Case=Nom|Number=Sing"
    elif _FEATURE.fullmatch(entry.get("lemma", "").partition("|")[0]) and "=" not in form:
        cause = "the features stand in the column of the lemma; put _ before them"
    else:
        # UD lists features in alphabetical order.
        return ListedWord(
            form, upos, entry.get("lemma", BLANK), "|".join(sorted(feats.split("|"), key=str.lower))
        )
    raise InputError(name, line, cause)
