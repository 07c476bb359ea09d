"""UDPipe's input formats, tokenizer options and output formats."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby

from xling_parser.treebank.block import Block
from xling_parser.treebank.cells import attributes
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.offsets import locate
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import BLANK
from xling_parser.treebank.tokens import blocks_of_words
from xling_parser.treebank.words import MultiwordToken, Token, Word

INPUTS = ("conllu", "horizontal", "vertical")
OUTPUTS = ("conllu", "horizontal", "vertical", "plaintext")
_NO_BREAK_SPACE = "\xa0"
_ESCAPE = re.compile(r"\\(u(?!D[89A-F])[0-9A-F]{4}|.)")
_ESCAPED = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|"}


def option_names(options: str) -> set[str]:
    """UDPipe writes options as `presegmented;ranges`, each with or without `=value`."""
    return {option.partition("=")[0].strip() for option in options.split(";")}


def read_input(data: str, format: str) -> Iterator[Block]:
    name = format.partition("=")[0]
    if name not in INPUTS:
        raise UsageError(f"the input format is {format!r:.40}; expected one of {', '.join(INPUTS)}")
    data = data.removeprefix("\ufeff")
    if name == "conllu":
        return conllu_from_string(data, "the data")
    lines = re.split(r"\r\n?|\n", data)
    if name == "horizontal":
        sentences = [[form for form in re.split(r"[ \t]+", line) if form.strip()] for line in lines]
    else:
        runs = groupby(lines, lambda line: bool(line.strip()))
        sentences = [[line.split("\t")[0] for line in run] for has_words, run in runs if has_words]
    return blocks_of_words(
        [(form.replace(_NO_BREAK_SPACE, " "), BLANK) for form in forms] for forms in sentences if forms
    )


def tokenize(data: str, options: Collection[str], split: Callable[[str], list[Sentence]]) -> Iterator[Block]:
    """`split` is `Parser.split`. As in UDPipe, ranges count the characters of the composed (NFC) text."""
    data = unicodedata.normalize("NFC", data)
    sentences = _split_lines(data, split) if "presegmented" in options else split(data)
    if "normalized_spaces" in options:
        sentences = [_with_misc(one, [_normal_spaces(token) for token in one.tokens]) for one in sentences]
    if "ranges" in options:
        sentences = [
            _with_misc(sentence, [_with_range(*pair) for pair in zip(sentence.tokens, spans, strict=True)])
            for sentence, spans in zip(sentences, locate(sentences, data), strict=True)
        ]
    return blocks_of_words(sentences)


def _split_lines(data: str, split: Callable[[str], list[Sentence]]) -> list[Sentence]:
    """One sentence for each line that has words."""
    lines = [line for line in re.split(r"[\r\n]", data) if line.strip()]
    # As paragraphs, so that no sentence or word runs on into the next line.
    text = "\n\n".join(lines)
    breaks = [match.start() for match in re.finditer("\n\n", text)]
    pieces = split(text)
    line_numbers = iter([bisect_right(breaks, spans[0][0]) for spans in locate(pieces, text)])
    by_line = groupby(pieces, lambda _: next(line_numbers))
    return [_joined(list(run), number) for number, (_, run) in enumerate(by_line, 1)]


def _joined(pieces: Sequence[Sentence], number: int) -> Sentence:
    words: list[Word] = []
    multiword_tokens: list[MultiwordToken] = []
    for piece in pieces:
        multiword_tokens += [
            token._replace(first=token.first + len(words), last=token.last + len(words))
            for token in piece.multiword_tokens
        ]
        words += [word._replace(id=0) for word in piece]
    joined = Sentence.from_words(words, comments=[f"# sent_id = {number}"], multiword_tokens=multiword_tokens)
    *miscs, last = [token.misc for token in joined.tokens]
    items = [item for item in last.split("|") if item != BLANK and not item.startswith("SpacesAfter=")]
    return _with_misc(joined, [*miscs, "|".join([*items, r"SpacesAfter=\n"])])


def _normal_spaces(token: Token) -> str:
    return "|".join(item for item in token.misc.split("|") if not item.startswith("Spaces")) or BLANK


def _with_range(token: Token, span: tuple[int, int]) -> str:
    return f"{token.misc}|TokenRange={span[0]}:{span[1]}".removeprefix(f"{BLANK}|")


def _with_misc(sentence: Sentence, miscs: Sequence[str]) -> Sentence:
    """With a new MISC for each token."""
    by_id = {}
    for token, misc in zip(sentence.tokens, miscs, strict=True):
        first, last = token.words[0].id, token.words[-1].id
        by_id[f"{first}-{last}" if token.is_multiword else str(first)] = misc
    lines = [line.split("\t") for line in sentence.conllu.split("\n")]
    return Sentence(
        "\n".join(
            "\t".join([*cells[:-1], by_id[cells[0]]] if cells[0] in by_id else cells) for cells in lines
        )
    )


def writer(format: str) -> Callable[[Iterable[Block]], str]:
    """`format` may have options, as in `plaintext=normalized_spaces`."""
    name, _, listed = format.partition("=")
    if name not in OUTPUTS:
        raise UsageError(f"the output format is {format!r:.40}; expected one of {', '.join(OUTPUTS)}")
    options = option_names(listed)
    is_exact_text = name == "plaintext" and "normalized_spaces" not in options
    marks_paragraphs = "paragraphs" in options or (name == "plaintext" and not is_exact_text)

    def write(blocks: Iterable[Block]) -> str:
        if name == "conllu":
            return "".join(block.text.tobytes().decode() for block in blocks)
        pieces: list[str] = []
        for sentence in (sentence for block in blocks for sentence in block):
            if pieces and marks_paragraphs and _opens_paragraph(sentence):
                pieces.append("\n")
            if name == "horizontal":
                pieces.append(" ".join(word.form.replace(" ", _NO_BREAK_SPACE) for word in sentence) + "\n")
            elif name == "vertical":
                pieces.append("".join(f"{word.form}\n" for word in sentence) + "\n")
            else:
                pieces.append(_exact_text(sentence) if is_exact_text else f"{sentence.text}\n")
        return "".join(pieces)

    return write


def _opens_paragraph(sentence: Sentence) -> bool:
    return any(comment[1:].lstrip().startswith(("newpar", "newdoc")) for comment in sentence.comments)


def _exact_text(sentence: Sentence) -> str:
    pieces = []
    for token in sentence.tokens:
        misc = attributes(token.misc)
        after = misc.get("SpacesAfter", " " if token.space_after else "")
        pieces += [_unescaped(misc.get("SpacesBefore", "")), token.form, _unescaped(after)]
    return "".join(pieces)


def _unescaped(spaces: str) -> str:
    def character(match: re.Match[str]) -> str:
        return chr(int(match[1][1:], 16)) if len(match[1]) > 1 else _ESCAPED.get(match[1], match[1])

    return _ESCAPE.sub(character, spaces)
