"""Sentences that are already split into words."""

from collections.abc import Iterable, Sequence

from xling_parser.treebank.tags import BLANK

# A word, or a word with its UPOS tag.
Token = str | tuple[str, str]


def conllu_of_words(sentences: Iterable[Sequence[Token]]) -> str:
    lines = []
    for number, sentence in enumerate(sentences, 1):
        pairs = [(token, BLANK) if isinstance(token, str) else token for token in sentence]
        lines += [f"# sent_id = {number}", f"# text = {' '.join(form for form, _ in pairs)}"]
        lines += [f"{i}\t{form}\t_\t{tag}\t_\t_\t_\t_\t_\t_" for i, (form, tag) in enumerate(pairs, 1)] + [""]
    return "\n".join(lines)
