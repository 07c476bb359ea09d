"""The report: one page that needs no other file, and beside it each table and figure for use elsewhere."""

import base64
import html
import re
from collections.abc import Sequence
from pathlib import Path

from xling_parser.study import analyses, published, summaries
from xling_parser.study.claims import OBJECTS, REVERSIBLE_TYPES, paper_findings
from xling_parser.study.comparison import Comparison
from xling_parser.study.evidence import Evidence
from xling_parser.study.plan import Study
from xling_parser.study.summaries import Item
from xling_parser.study.tables import Table
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import write_whole
from xling_parser.treebank.tags import UPOS

_TAG = "|".join(UPOS[1:])
_ARC_TYPE = re.compile(rf"({_TAG})-({_TAG}|ROOT)-[a-z]+")
_NOT_RUN = "The cells that this needs have not been run."


def write_report(study: Study, results: Path, folder: Path, arc_types: Sequence[str] = ()) -> Path:
    """Write what the finished cells allow, with `arc_types` besides the paper's. Return the page's path."""
    for arc_type in arc_types:
        if not _ARC_TYPE.fullmatch(arc_type):
            raise UsageError(
                f"the type is {arc_type!r}; expected DEPENDENT-HEAD-label, such as ADP-NOUN-case"
            )
    evidence = Evidence(study, results)
    if not evidence.results:
        raise InputError(
            results, None, " ".join(["no cell of this study is finished here.", *evidence.remarks])
        )
    principal, findings = Comparison(evidence, study.principal_models), paper_findings(evidence)
    sections = {
        "What this report covers": summaries.coverage(evidence),
        "Claims": summaries.verdicts(evidence, findings),
        "Scores by language": summaries.scores(principal),
        "Every model, and the spread over seeds": summaries.every_model(evidence),
        "Encoders": summaries.encoders(evidence),
        "Word order": analyses.word_order(evidence),
        "Differences against distance": analyses.differences(principal),
        "Dependency types": analyses.types(
            principal, list(dict.fromkeys([*REVERSIBLE_TYPES, OBJECTS, *arc_types]))
        ),
        "Dependency lengths": analyses.lengths(principal),
        "Other sources": analyses.transfer(evidence),
        "Cost": summaries.cost(evidence),
    }
    files: dict[str, bytes] = {}
    body = ["<h2>Summary</h2>", *(_render(item, files) for item in summaries.summary(evidence, findings))]
    links = "".join(f'<li><a href="#{_anchor(heading)}">{heading}</a></li>' for heading in sections)
    body.append(f"<nav><h2>Contents</h2><ol>{links}</ol></nav>")
    for heading, items in sections.items():
        body.append(f'<h2 id="{_anchor(heading)}">{heading}</h2>')
        body += [_render(item, files) for item in list(items) or [_NOT_RUN]]
    files["index.html"] = _page(study.title, "\n".join(body)).encode()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with write_whole(folder / name) as file:
            file.write(content)
    return folder / "index.html"


def _anchor(heading: str) -> str:
    return re.sub(r"\W+", "-", heading.lower())


def _render(item: Item, files: dict[str, bytes]) -> str:
    """The item as HTML. Its own files are added to `files`."""
    if isinstance(item, str):
        return f"<p>{html.escape(item)}</p>"
    if isinstance(item, Table):
        files[f"tables/{item.name}.tsv"] = item.to_tsv().encode()
        files[f"tables/{item.name}.tex"] = item.to_latex().encode()
        return item.to_html()
    images = item.render(("svg", "pdf"))
    files |= {f"figures/{item.name}.{suffix}": image for suffix, image in images.items()}
    source, caption = base64.b64encode(images["svg"]).decode(), html.escape(item.caption)
    return (
        f'<figure><img alt="{caption}" src="data:image/svg+xml;base64,{source}">'
        f"<figcaption><code>{item.name}</code> {caption}</figcaption></figure>"
    )


def _page(title: str, body: str) -> str:
    style = Path(__file__).with_name("report.css").read_text("utf-8")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{html.escape(title)}</title><style>{style}</style></head>
<body><h1>{html.escape(title)}</h1>
<p>“The paper” is {published.CITATION}, and its figures are their work.</p>
{body}
</body></html>
"""
