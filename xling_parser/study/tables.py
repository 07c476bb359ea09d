"""A table as TSV, LaTeX and HTML."""

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass

Entry = str | int | float | None
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    # After a row's end, LaTeX would read these as arguments of the line break.
    | {"[": "{[}", "*": "{*}"}
)
# A LaTeX column with more characters than this is set as a paragraph.
_WIDEST = 40


@dataclass(frozen=True)
class Table:
    """`name` is that of its files. An entry that is `None` or NaN is blank."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    is_folded: bool = False

    @property
    def _texts(self) -> list[list[str]]:
        return [[_text(entry) for entry in row] for row in (self.header, *self.rows)]

    @property
    def _is_numeric(self) -> list[bool]:
        return [
            any(isinstance(row[column], int | float) for row in self.rows)
            for column in range(len(self.header))
        ]

    def to_tsv(self) -> str:
        return "".join("\t".join(row) + "\n" for row in self._texts)

    def to_latex(self) -> str:
        """A `tabular` to put in a float of one's own. It needs the package booktabs."""
        columns = "".join(
            "r" if is_numeric else "p{6cm}" if max(map(len, texts)) > _WIDEST else "l"
            for is_numeric, texts in zip(self._is_numeric, zip(*self._texts, strict=True), strict=True)
        )
        header, *rows = (" & ".join(text.translate(_LATEX) for text in row) + r" \\" for row in self._texts)
        opening = [f"% {_text(self.caption)}", rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header]
        return "\n".join([*opening, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])

    def to_html(self) -> str:
        """A column that says the same in every row is stated once, in the caption."""
        header, *rows = self._texts
        constant = [
            column
            for column in range(1, len(header))
            if len(rows) > 1 and len({row[column] for row in rows}) == 1
        ]
        shown = [column for column in range(len(header)) if column not in constant]
        classes = [' class="number"' if is_numeric else "" for is_numeric in self._is_numeric]

        def line(tag: str, row: list[str]) -> str:
            cells = (f"<{tag}{classes[column]}>{html.escape(row[column])}</{tag}>" for column in shown)
            return f"<tr>{''.join(cells)}</tr>\n"

        caption = self.caption
        if facts := [f"{header[column]} {rows[0][column]}" for column in constant if rows[0][column]]:
            caption += f" In every row: {'; '.join(facts)}."
        body = "".join(line("td", row) for row in rows)
        summary = f"<summary><code>{self.name}</code> {html.escape(caption)}</summary>"
        table = f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
        opening = "<details>" if self.is_folded else "<details open>"
        return f"{opening}{summary}<div>{table}</div></details>"


def _text(entry: Entry) -> str:
    if isinstance(entry, float):
        return "" if math.isnan(entry) else f"{round(entry, 2) + 0.0:.2f}"
    return "" if entry is None else " ".join(str(entry).split())
