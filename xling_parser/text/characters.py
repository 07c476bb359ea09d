"""What each character of a text is: a letter, spacing, a mark that ends sentences, and so on."""

import re
import unicodedata
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np

from xling_parser.text.hashing import Spans, code_points, distinct, runs


class Kind(IntEnum):
    """Stored splitters depend on the numbers. The order allows tests such as `kinds <= Kind.DIGIT`."""

    LOWER, UPPER, CASELESS, UNSPACED, HIRAGANA, KATAKANA, DIGIT = range(7)
    STOP, FINAL, ELLIPSIS, COMMA, COLON, QUOTE, OPEN, CLOSE, APOSTROPHE = range(7, 16)
    HYPHEN, DASH, PUNCTUATION, SYMBOL, PICTURE, SPACE, ATTACHED = range(16, 23)


LINE_BREAKS = "\n\u2029"
_INVISIBLE = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_APOSTROPHES = "'’‘`´"
_KINDS = {
    character: kind
    for characters, kind in [
        (".", Kind.STOP), ("‽።៕။꓿᭞᭟꧈꧉", Kind.FINAL), ("…", Kind.ELLIPSIS), ("၊", Kind.COMMA),
        ('"＂', Kind.QUOTE), (_APOSTROPHES, Kind.APOSTROPHE), ("-‐‑־", Kind.HYPHEN), ("¿¡", Kind.OPEN),
        ("་༌", Kind.UNSPACED), ("ー", Kind.KATAKANA), ("々〇", Kind.UNSPACED), ("\u200b\ufeff", Kind.SPACE),
        ("՛՜՞՟", Kind.ATTACHED),
    ]
    for character in characters
}  # fmt: skip
_KINDS_BY_CATEGORY = {
    "Pi": Kind.QUOTE, "Pf": Kind.QUOTE, "Ps": Kind.OPEN, "Pe": Kind.CLOSE, "Pd": Kind.DASH,
    "P": Kind.PUNCTUATION, "S": Kind.SYMBOL, "N": Kind.DIGIT, "M": Kind.ATTACHED, "Cf": Kind.ATTACHED,
    "Z": Kind.SPACE, "Cc": Kind.SPACE, "So": Kind.PICTURE,
}  # fmt: skip
_KINDS_BY_NAME = [
    (
        re.compile(r"FULL STOP|QUESTION MARK|EXCLAMATION MARK|DANDA|SHAD$|SIGN KHAN|MUCAAD|CHEIKHEI"),
        Kind.FINAL,
    ),
    (re.compile("COMMA$"), Kind.COMMA),
    (re.compile("COLON$"), Kind.COLON),
]
_UNSPACED_SCRIPTS = ("CJK", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_VOWELS = "aeiouyæøœıəɛɔɨаеиоуыэюяієαεηιουω"

# What typists put for a script's full stop, when their keyboard lacks it.
_TYPED_STOP = re.compile(
    r"፡[፡:]|:(?:(?<=[\u1200-\u135a]:)[፡:]|(?<=[\u0561-\u0587]:))|;(?<=[\u0386-\u03ce\u1f00-\u1ffc];)"
    r"|\|(?:(?<=[\u0900-\u0dff]\|)|(?<=[\u0900-\u0dff] \|))\|?"
)
_ADDRESS = re.compile(
    r"(?<![A-Za-z0-9_.+-])(?:"
    r"(?:https?://|www\.)[!#-;=?-~]*[A-Za-z0-9/=]|[A-Za-z0-9_.+-]{1,64}@[A-Za-z0-9.-]+\.[A-Za-z]{2,})"
)
_FOOTNOTES = re.compile(
    r"[.!?。…](?:[\"”»)]?((?:\[[^][\n\r]{1,20}\]| \[\d{1,3}\]|[¹²³⁰⁴-⁹†‡]{1,3})+)"
    r"|(?<=[a-z]{4}.)(\d{1,2})(?= [A-Z]))"
)
# Between letters, these are part of the spelling: Catalan's dot and Hebrew's signs of abbreviation.
_INNER_MARKS = "·׳״"
_LONGEST_QUOTATION = 400
_UNSEEN = np.uint32(0xFFFFFFFF)


@lru_cache(1 << 16)
def kind_of(character: str) -> Kind:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in _KINDS:
        return _KINDS[character]
    if character in _INVISIBLE:
        return Kind.SPACE
    if "EMOJI MODIFIER" in name:
        return Kind.ATTACHED
    if category == "Po":
        return next((kind for words, kind in _KINDS_BY_NAME if words.search(name)), Kind.PUNCTUATION)
    if (kind := _KINDS_BY_CATEGORY.get(category, _KINDS_BY_CATEGORY.get(category[0]))) is not None:
        return kind
    if name.startswith(_UNSPACED_SCRIPTS):
        return Kind.UNSPACED
    if "HIRAGANA" in name or "KATAKANA" in name:
        return Kind.HIRAGANA if "HIRAGANA" in name else Kind.KATAKANA
    if category in ("Lu", "Lt"):
        return Kind.UPPER
    return Kind.LOWER if is_lower(character) else Kind.CASELESS


def is_lower(character: str) -> bool:
    """Whether it has a capital that would open a sentence. Georgian letters have none."""
    return character.islower() and character.title() != character


def fold(text: str) -> str:
    """The text in lower case and with one kind of apostrophe, at the same length."""
    return "".join(map(_fold_character, text))


@lru_cache(1 << 16)
def _fold_character(character: str) -> str:
    return "'" if character in _APOSTROPHES else character.lower()[0]


@lru_cache(1)
def _descriptions() -> np.ndarray:
    """For each code point that has been met: its folded form, whether it is a vowel, and its kind."""
    return np.full(0x110000, _UNSEEN, np.uint32)


def _describe(codes: np.ndarray) -> np.ndarray:
    known = _descriptions()
    found = known.take(codes)
    if not len(unseen := codes[found == _UNSEEN]):
        return found
    for code in set(unseen.tolist()):
        folded = _fold_character(chr(code))
        is_vowel = unicodedata.normalize("NFD", folded)[0] in _VOWELS
        known[code] = ord(folded) << 8 | is_vowel << 7 | kind_of(chr(code))
    return known.take(codes)


class Characters:
    """
    A text as arrays of the shape (character,). The text must end in a line break.

    So the index -1 reads as the spacing before the text, too.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.codes = code_points(text)
        described = _describe(self.codes)
        self.folded = described >> 8
        self.is_vowel = described.astype(np.uint8) > 127
        self.kinds = described.astype(np.uint8) & 127
        # Whether a token cannot start here.
        self.is_bound = np.zeros(len(text), bool)
        self.is_address = np.zeros(len(text), bool)
        self._keep_inner_spacing()
        self._attach_marks()
        # Some characters play several roles, which the text around them settles.
        self._find_typed_stops()
        self._bind_inner_marks()
        self._bind_addresses()
        self._pair_apostrophes()
        self._find_own_final_marks()

    @cached_property
    def chunks(self) -> Spans:
        """The stretches between spacing."""
        return runs(self.kinds != Kind.SPACE)

    @cached_property
    def line_breaks(self) -> np.ndarray:
        return np.flatnonzero((self.codes == ord(LINE_BREAKS[0])) | (self.codes == ord(LINE_BREAKS[1])))

    @cached_property
    def footnotes(self) -> Spans:
        """References such as `[3]` or `³` that come after a mark that may end a sentence."""
        marks = self.where(Kind.STOP, Kind.FINAL, Kind.ELLIPSIS)
        is_followed = self.kinds[marks + 1] != Kind.SPACE
        is_followed |= self.codes.take(marks + 2, mode="clip") == ord("[")
        matches = (_FOOTNOTES.match(self.text, mark) for mark in marks[is_followed].tolist())
        found = [match.span(match.lastindex or 0) for match in matches if match]
        notes = Spans(*np.array(found, np.int64).reshape(-1, 2).T)
        notes = Spans(notes.starts + (self.kinds[notes.starts] == Kind.SPACE), notes.stops)
        return notes.at(~self.is_address[notes.starts] & ~self.is_address[notes.starts - 1])

    def where(self, *kinds: Kind) -> np.ndarray:
        return np.flatnonzero(np.logical_or.reduce([self.kinds == kind for kind in kinds]))

    def _find_typed_stops(self) -> None:
        for stop in _TYPED_STOP.finditer(self.text):
            self.kinds[stop.start() : stop.end()] = Kind.FINAL
            self.folded[stop.start() : stop.end()] = ord("?" if stop[0] == ";" else "।")
            self.is_bound[stop.start() + 1 : stop.end()] = True

    def _keep_inner_spacing(self) -> None:
        """Direction marks inside a word or after a number, and narrow spaces in one, do not part words."""
        rare = np.flatnonzero((self.kinds == Kind.SPACE) & (self.codes > 0x600))
        for at in rare[self.kinds[rare - 1] <= Kind.DIGIT].tolist():
            is_inside = self.kinds[at + 1] <= Kind.DIGIT
            is_invisible = self.text[at] in _INVISIBLE
            if (
                is_invisible
                and (is_inside or self.kinds[at - 1] == Kind.DIGIT)
                or is_inside
                and self.text[at] == "\u202f"
            ):
                self.kinds[at] = Kind.ATTACHED
                self.is_bound[at + 1] = is_inside

    def _attach_marks(self) -> None:
        """Combining marks and joiners take the kind of the character that they follow."""
        self.is_mark = self.kinds == Kind.ATTACHED
        marks = runs(self.is_mark)
        places = marks.positions()
        kinds = np.repeat(self.kinds[marks.starts - 1], marks.lengths)
        is_joiner = np.isin(self.codes[places], (0xAD, 0x200C, 0x200D, 0x2060))
        self.is_bound[places] = True
        self.is_bound[places[(self.codes[places] == 0x200D) & (kinds == Kind.PICTURE)] + 1] = True
        self.kinds[places] = np.where((kinds == Kind.SPACE) & ~is_joiner, Kind.CASELESS, kinds)
        # A flag is two regional indicators.
        flags = runs((self.codes >= 0x1F1E6) & (self.codes <= 0x1F1FF))
        places = flags.positions()
        self.is_bound[places[(places - np.repeat(flags.starts, flags.lengths)) % 2 == 1]] = True

    def _bind_inner_marks(self) -> None:
        marks = self.where(Kind.PUNCTUATION)
        marks = marks[np.isin(self.codes[marks], code_points(_INNER_MARKS))]
        marks = marks[(self.kinds[marks - 1] <= Kind.CASELESS) & (self.kinds[marks + 1] <= Kind.CASELESS)]
        self.is_bound[marks] = self.is_bound[marks + 1] = True

    def _bind_addresses(self) -> None:
        stops, colons = self.where(Kind.STOP), self.where(Kind.COLON)
        after_www = stops[(self.codes[stops - 1] == ord("w")) & (self.kinds[stops + 1] != Kind.SPACE)]
        before_slash = colons[self.codes[colons + 1] == ord("/")]
        signs = np.concatenate([after_www, before_slash, np.flatnonzero(self.codes == ord("@"))])
        for chunk in set(np.searchsorted(self.chunks.stops, signs, "right").tolist()):
            for address in _ADDRESS.finditer(self.text, self.chunks.starts[chunk], self.chunks.stops[chunk]):
                self.is_bound[address.start() + 1 : address.end()] = True
                self.is_address[address.start() : address.end()] = True

    def _pair_apostrophes(self) -> None:
        """Apostrophes that open and close a quotation are quotes, unless many in the text do neither."""
        places = self.where(Kind.APOSTROPHE)
        before, after = self.kinds[places - 1], self.kinds[places + 1]
        is_doubled = (before == Kind.APOSTROPHE) | (after == Kind.APOSTROPHE)
        is_loose = (before > Kind.DIGIT) & (after > Kind.DIGIT)
        is_edge = ((before > Kind.DIGIT) | (after > Kind.DIGIT)) & ~is_doubled
        edges = places[is_edge]
        opens = np.isin(before[is_edge], (Kind.SPACE, Kind.OPEN, Kind.QUOTE, Kind.DASH))
        lines = np.searchsorted(self.line_breaks, edges)
        starts_pair = opens[:-1] & ~opens[1:] & (np.diff(lines) == 0) & (np.diff(edges) < _LONGEST_QUOTATION)
        is_paired = np.zeros(len(edges), bool)
        is_paired[:-1] |= starts_pair
        is_paired[1:] |= starts_pair
        is_unpaired = ~is_paired & ~is_loose[is_edge]
        if is_unpaired.sum() >= max(2, 0.3 * len(edges)):
            is_curly = self.codes[edges] == ord("‘")
            pairs = np.flatnonzero(starts_pair & (is_curly[:-1] > is_curly[1:]))
            is_paired[:] = False
            is_paired[pairs] = is_paired[pairs + 1] = True
        quotes = np.concatenate([edges[is_paired], places[is_doubled | is_loose]])
        self.kinds[quotes], self.folded[quotes] = Kind.QUOTE, ord('"')

    def _find_own_final_marks(self) -> None:
        """A mark that ends more paragraphs than the known ones do, such as `//`, ends sentences here."""
        breaks = self.line_breaks
        last_chunks = np.searchsorted(self.chunks.stops, breaks, "right") - 1
        ends_paragraph = (np.diff(last_chunks, append=-1) <= 0) & (last_chunks >= 0)
        ends = self.chunks.stops[np.unique(last_chunks[ends_paragraph])]
        is_candidate = (self.kinds == Kind.PUNCTUATION) | (self.codes == ord("|"))
        ending_so = is_candidate[ends - 1]
        if 2 * ending_so.sum() <= len(ends):
            return
        marks = runs(is_candidate)
        marks = marks.at(self.kinds[marks.stops] == Kind.SPACE)
        kinds = distinct(marks.hashes(self.codes))
        totals, finals = kinds.tally(), kinds.tally(np.isin(marks.stops, ends))
        shares = finals / (totals + 1)
        is_final = (finals >= 0.1 * len(ends)) & (shares >= 0.75 * shares.max(initial=0))
        if totals[is_final].sum() > len(self.where(Kind.STOP, Kind.FINAL)):
            marks = marks.at(is_final[kinds.ids])
            places = marks.positions()
            self.kinds[places], self.folded[places], self.is_bound[places] = Kind.FINAL, ord("।"), True
            self.is_bound[marks.starts] = False
