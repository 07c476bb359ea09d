"""Telling a file's format from its name and its opening, so that no structure is parsed as prose."""

import re
from collections.abc import Sequence
from statistics import median

from xling_parser.treebank import tagged
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.tags import BLANK, UPOS_IDS, universal_tag

IF_PROSE = "if this is prose, pass --input text"

_SAMPLE_LINES, _SAMPLE_WIDTH = 200, 2000
# The share of lines that must fit a format. A title or a word with a space should not change the answer.
_MOST = 0.8
_CONLLU_COMMENT = re.compile(r'"?#\s*(sent_id|text|global\.columns)\s*=')
_ROW_START = re.compile(r'"?\d+([-.]\d+)?"? *([\t ,;])')
_CELL = re.compile(r'[^\s,;"]+')
_MARKUP = {
    "JSON": re.compile(r'[\[\s]*\{\s*"|\[\s*\[\s*"|\[\s*"[^"\n]*"\s*[,\]]'),
    "XML or HTML": re.compile(r"<(\?xml|!doctype|html|TEI)\b", re.IGNORECASE),
    "RTF": re.compile(r"\{\\rtf"),
    "a bracketed tree": re.compile(r"\(\s*([A-Z]+\s*)?\([A-Z][A-Z$-]*\s+(\(|[^\s()]+\))"),
}
_TABLE_NAME = re.compile(r"\.csv(\.gz|\.xz|\.bz2)?$", re.IGNORECASE)
# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han, in which a whole sentence may have no space.
_SPACELESS = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_LONGEST_TYPICAL_SPACELESS_WORD = 3


def detect_format(opening: bytes, name: str) -> str:
    """One of `formats.FORMATS`. Structure that we cannot read is an error."""
    text = opening.decode().lstrip("\ufeff \t\n")
    lines = _sample(text)
    if _is_conllu(lines):
        return "conllu"
    for kind, pattern in _MARKUP.items():
        if pattern.match(text[:_SAMPLE_WIDTH]):
            raise InputError(name, None, f"this is {kind}, not plain text or CoNLL-U; {IF_PROSE}")
    lines = _content(lines)
    if _is_tagged(lines):
        return "vertical" if len(lines) > 1 and all(len(line.split()) == 1 for line in lines) else "tagged"
    if _is_vertical(lines):
        return "vertical"
    if lines and (_TABLE_NAME.search(name) or _is_table(lines)):
        raise InputError(name, None, f"this is a table; save the column of the text by itself or, {IF_PROSE}")
    return "text"


def has_joined_tags(opening: bytes) -> bool:
    """Whether most words are written as `The/DET`, with universal tags."""
    tokens = [token for line in _content(_sample(opening.decode())) for token in line.split()]
    return _are_mostly_universal(_joined_tags(tokens), tokens)


def _sample(text: str) -> list[str]:
    lines = text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    return [line[:_SAMPLE_WIDTH] for line in lines if line.strip()]


def _content(lines: Sequence[str]) -> list[str]:
    texts = (line.strip("\ufeff").strip() for line in lines)
    return [text for text in texts if not (tagged.is_comment(text) or tagged.STRUCTURE.fullmatch(text))]


def _is_conllu(lines: Sequence[str]) -> bool:
    """True also for broken rows, and for rows below a title. Those should get CoNLL-U's error."""
    texts = [line.strip("\ufeff ") for line in lines]
    texts = [text for text in texts if _CONLLU_COMMENT.match(text) or not text.startswith(("#", '"#'))]
    if any(_CONLLU_COMMENT.match(text) or _is_row(text) for text in texts):
        return True
    # In the first line, less is enough.
    first = texts[0] if texts else ""
    opens_with_id = bool(re.match(r"\d+ *\t", first)) and not universal_tag(first.partition("\t")[2])
    return opens_with_id or first.count("\t") == 9 or bool(_ROW_START.match(first) and _has_tag(first))


def _is_row(text: str) -> bool:
    start = _ROW_START.match(text)
    has_tabs = start is not None and start[2] == "\t" and (text.count("\t") >= 7 or _has_tag(text))
    return has_tabs or (start is not None and _CELL.findall(text).count(BLANK) >= 3)


def _has_tag(text: str) -> bool:
    """X does not count: `10 Reasons X Is Better` is a heading."""
    return any(cell in UPOS_IDS and cell != "X" for cell in _CELL.findall(text)[2:5])


def _is_vertical(lines: Sequence[str]) -> bool:
    if len(lines) < 2:
        return bool(lines) and "\t" in lines[0] and bool(universal_tag(tagged.split_row(lines[0])[1]))
    rows = [tagged.split_row(line) for line in lines if not tagged.HEADER.fullmatch(line)]
    tags = [tag for form, tag in rows if tag != BLANK and " " not in form + tag]
    if 2 * len(tags) > len(rows) and (len(rows) > 2 or any(map(universal_tag, tags))):
        return True
    words = [line for line in lines if len(line.split()) == 1]
    # Vietnamese has many words with spaces. Punctuation on lines of its own then tells.
    has_bare_marks = sum(word in tagged.FINAL_MARKS + "," for word in words) > len(lines) / 50
    if len(words) < max(3, (0.5 if has_bare_marks else _MOST) * len(lines)):
        return False
    # In one-word sentences, and in scripts without spaces, punctuation clings to the words.
    sentences = [word for word in words if word[-1] in tagged.FINAL_MARKS and any(map(str.isalpha, word))]
    if len(sentences) > (1 - _MOST) * len(words):
        return False
    spaceless = [sum(map(str.isalpha, word)) for word in words if _SPACELESS.search(word)]
    return 2 * len(spaceless) < len(words) or median(spaceless) <= _LONGEST_TYPICAL_SPACELESS_WORD


def _is_tagged(lines: Sequence[str]) -> bool:
    tokens = [token for line in lines for token in line.split()]
    tags = _joined_tags(tokens)
    # Another tag set needs more evidence: `AC/DC and/or TCP/IP` is prose.
    return _are_mostly_universal(tags, tokens) or len(tags) >= max(4, _MOST * len(tokens))


def _joined_tags(tokens: Sequence[str]) -> list[str]:
    return [match[2] for token in tokens if (match := tagged.JOINED_TAG.fullmatch(token))]


def _are_mostly_universal(tags: Sequence[str], tokens: Sequence[str]) -> bool:
    return 2 * sum(tag.upper() in UPOS_IDS for tag in tags) > len(tokens)


def _is_table(lines: Sequence[str]) -> bool:
    return len(lines) > 1 and sum("\t" in line for line in lines) >= _MOST * len(lines)
