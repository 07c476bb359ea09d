from functools import cache

import numpy as np
from scipy.cluster.hierarchy import to_tree

from xling_parser.study import published
from xling_parser.study.corpora import find_treebanks
from xling_parser.study.plan import load_study
from xling_parser.study.statistics import cluster
from xling_parser.word_order.distance import distance, order_vector


@cache
def directions(project, root):
    counts = {}
    for treebank in find_treebanks(load_study(project / "studies" / "paper.jsonnet").treebanks, root):
        counts[treebank.language] = counts.get(treebank.language, 0) + treebank.directions
    return counts


def test_distances_correlate_with_the_papers(project, treebanks):
    counts = directions(project, treebanks)
    pairs = [(distance(counts["en"], counts[code]), published.distances()[code]) for code in counts]
    assert len(pairs) >= 27
    assert np.corrcoef(np.transpose(pairs))[0, 1] >= 0.95


def test_the_dendrogram_finds_the_papers_families(project, treebanks):
    counts = directions(project, treebanks)
    codes = list(counts)
    _, nodes = to_tree(cluster(np.array([order_vector(counts[code]) for code in codes])), rd=True)
    groups = [{codes[leaf] for leaf in node.pre_order()} for node in nodes]
    for family in ("ca es fr it pt ro", "bg cs hr ru sl uk", "en no sv", "de nl", "et fi", "hi ja ko"):
        assert set(family.split()) & set(codes) in groups


def test_advice_puts_the_nearest_source_first(workshop, xling, project):
    status, output, _ = xling("study", "sources", project / "examples" / "tr.conllu", workshop.folder / "ud")
    assert status == 0
    assert output.startswith("0.000\tUD_Turkish-Toy\n")
    assert output.index("Japanese") < output.index("French")
    assert xling("study", "sources", project / "examples" / "tr.conllu", workshop.folder)[0] == 1
