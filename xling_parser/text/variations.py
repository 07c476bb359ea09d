"""Sentences changed to show what treebanks seldom do, but text in other languages and genres will."""

from collections.abc import Sequence
from random import Random

from xling_parser.text.gold import GoldSentence, GoldToken
from xling_parser.text.tokens import listed_abbreviations
from xling_parser.treebank.tags import UPOS_IDS

_NAME, _NUMBER, _NOUN = (UPOS_IDS[tag] for tag in ("PROPN", "NUM", "NOUN"))


def with_abbreviations(sentences: Sequence[GoldSentence], random: Random) -> list[GoldSentence]:
    """Abbreviations and initials before names and numbers, and a letter or number ending some sentences."""
    leading = [word for word, kind in listed_abbreviations().items() if kind == 1]
    trailing = [word for word, kind in listed_abbreviations().items() if kind == 2]
    varied = []
    for sentence in sentences:
        tokens: GoldSentence = []
        for token in sentence:
            if (
                token.tags[0] in (_NAME, _NUMBER)
                and random.random() < 0.03
                and (not tokens or tokens[-1].is_spaced)
            ):
                if token.tags[0] == _NAME and not token.form.islower() and random.random() < 0.5:
                    letters = [
                        random.choice(sentence).form[0].upper() for _ in range(random.choice((1, 1, 2, 3)))
                    ]
                    form = ".".join(letters)
                elif random.random() < 0.25:
                    form = random.choice([str.lower, str.upper])(random.choice(sentence).form[0])
                else:
                    form = random.choice(
                        trailing if token.form.isdigit() and random.random() < 0.5 else leading
                    )
                    form = form.title() if not tokens or random.random() < 0.5 else form
                if form.replace(".", "").isalpha():
                    tokens.append(_token(f"{form}.", True))
            tokens.append(token)
        if (
            len(tokens) > 4
            and tokens[-1].form == "."
            and tokens[-2].tags[0] == _NOUN
            and random.random() < 0.04
        ):
            last = tokens[-2].form[0].upper() if random.random() < 0.7 else str(random.randint(1, 31))
            tokens[-2:-1] = [tokens[-2]._replace(is_spaced=True), _token(last, tokens[-2].is_spaced)]
        varied.append(tokens)
    return varied


def with_mark_as_letter(sentences: Sequence[GoldSentence], random: Random) -> list[GoldSentence]:
    """An apostrophe in the place of one consonant, and a colon for length inside some words."""
    consonant, vowel = random.choice("hkgdmpst"), random.choice("aeiou")

    def respell(form: str) -> str:
        if len(form) < 2 or not form.isalpha():
            return form
        if random.random() < 0.1:
            form = form[:-1].replace(vowel, f"{vowel}:", 1) + form[-1]
        if form[0] == consonant.upper():
            form = f"'{form[1:].capitalize()}"
        return form.replace(consonant, "'")

    return [[token._replace(form=respell(token.form)) for token in sentence] for sentence in sentences]


def with_reduplication(sentences: Sequence[GoldSentence], random: Random) -> list[GoldSentence]:
    """Some words doubled with a hyphen."""

    def double(form: str) -> str:
        return (
            f"{form}-{form.lower()}" if form.isalpha() and len(form) > 2 and random.random() < 0.03 else form
        )

    return [[token._replace(form=double(token.form)) for token in sentence] for sentence in sentences]


def _token(form: str, is_spaced: bool) -> GoldToken:
    return GoldToken(form, is_spaced, (form,), (_NOUN,))
