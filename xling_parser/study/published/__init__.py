"""The figures that Ahmad et al. (2019) published. The README here gives the credit."""

import csv
from functools import cache
from pathlib import Path

CITATION = "Ahmad, Zhang, Ma, Hovy, Chang and Peng (NAACL 2019)"
SOURCE = "en"
# A study's models take these roles by their names.
FOUR_MODELS = ("selfatt_graph", "rnn_graph", "selfatt_stack", "rnn_stack")
ENCODERS = ("selfatt_graph", "signed", "rnn_graph", "absolute", "no_positions")
LABELS = {
    "selfatt_graph": "SelfAtt-Graph",
    "rnn_graph": "RNN-Graph",
    "selfatt_stack": "SelfAtt-Stack",
    "rnn_stack": "RNN-Stack",
    "signed": "SelfAtt-Relative+Dir",
    "absolute": "SelfAtt-Absolute",
    "no_positions": "SelfAtt-NoPosi",
}
# Pearson's, between a language's mean distance to the others and its mean score with them.
TRANSFER_CORRELATIONS = {"source": -0.90, "target": -0.87}


@cache
def table(name: str) -> dict[str, dict[str, str]]:
    """The rows of `languages` or `encoders`, by their first cell."""
    lines = Path(__file__).with_name(f"{name}.tsv").read_text("utf-8").splitlines()
    return {next(iter(row.values())): row for row in csv.DictReader(lines, delimiter="\t")}


def treebanks() -> dict[str, list[str]]:
    return {code: row["treebanks"].split(",") for code, row in table("languages").items()}


def distances() -> dict[str, float]:
    return {code: float(row["distance_to_en"]) for code, row in table("languages").items()}


def scores(model: str, language: str) -> list[float]:
    """UAS and LAS."""
    return [float(table("languages")[language][f"{model}_{measure}"]) for measure in ("uas", "las")]


def family(language: str) -> str:
    """Such as `Romance` or `Uralic`; empty for a language that the paper does not have."""
    return table("languages").get(language, {}).get("family", "").removeprefix("IE.")
