"""Finding, in annotated multiword tokens, the rules that would give their words."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from xling_parser.text.characters import Kind, fold, kind_of
from xling_parser.text.gold import GoldToken
from xling_parser.text.multiwords import BREAK, Rewrite, Rewrites, Rules
from xling_parser.treebank.tags import BLANK, UPOS_IDS

_CONTENT_TAGS = {UPOS_IDS[tag] for tag in (BLANK, "ADJ", "ADV", "NOUN", "NUM", "PROPN", "VERB", "X")}
# An affix that is seen with fewer stems says nothing of other words.
_LEAST_STEMS = 2
_COMMON_LETTERS = 6


class Affixed(NamedTuple):
    prefix: Rewrite
    stem: str
    suffix: Rewrite


def is_multiword(token: GoldToken) -> bool:
    """Whether it has several words, and the validator would allow them."""
    parts = (token.form, *token.words)
    return len(token.words) > 1 and all(len(part.split()) == 1 and part != BLANK for part in parts)


def folded_words(token: GoldToken) -> str:
    return fold(BREAK.join(token.words))


def find_affixes(token: GoldToken) -> Affixed | None:
    """The stem is the longest stretch that the token shares with one of its words, content words first."""
    written, words = fold(token.form), [fold(word) for word in token.words]
    matches = [SequenceMatcher(None, written, word).find_longest_match() for word in words]
    host = max(
        range(len(words)),
        key=lambda word: (matches[word].size > 1 and token.tags[word] in _CONTENT_TAGS, matches[word].size),
    )
    start, within, size = matches[host]
    if "".join(words) == written:
        start = len("".join(words[:host]))
    prefix = Rewrite(written[:start], BREAK.join([*words[:host], words[host][:within]]))
    suffix = Rewrite(written[start + size :], BREAK.join([words[host][within + size :], *words[host + 1 :]]))
    # An affix that is not written would fit every token, and one without a break would only respell it.
    is_usable = all(
        affix == ("", "") or (affix.written and BREAK in affix.words) for affix in (prefix, suffix)
    )
    return Affixed(prefix, written[start : start + size], suffix) if is_usable and size > 1 else None


def learn_rules(tokens: Iterable[GoldToken], base: Rules) -> Rules:
    """`base` and the rules for `tokens`. A token whose affixes are not common is remembered whole."""
    kinds = {(fold(token.form), folded_words(token)): token for token in dict.fromkeys(tokens)}
    letters = Counter("".join(form for form, _ in sorted(kinds)))
    affixed = {Rewrite(*key): find_affixes(token) for key, token in kinds.items() if is_multiword(token)}
    prefix_stems, suffix_stems = defaultdict(set), defaultdict(set)
    for prefix, stem, suffix in filter(None, affixed.values()):
        prefix_stems[prefix].add(stem)
        suffix_stems[suffix].add(stem)
    prefixes = {
        *base.prefixes.all,
        *(key for key, stems in prefix_stems.items() if len(stems) >= _LEAST_STEMS),
    }
    suffixes = {
        *base.suffixes.all,
        *(key for key, stems in suffix_stems.items() if len(stems) >= _LEAST_STEMS),
    }
    wholes = [
        whole
        for whole, parts in affixed.items()
        if not parts or parts.prefix not in prefixes or parts.suffix not in suffixes
    ]
    common = [letter for letter, _ in letters.most_common() if kind_of(letter) < Kind.DIGIT][:_COMMON_LETTERS]
    return Rules(
        Rewrites([*base.wholes.all, *wholes]), Rewrites(list(prefixes)), Rewrites(list(suffixes)),
        base.common_letters or ("".join(common) if affixed else ""),
    )  # fmt: skip
