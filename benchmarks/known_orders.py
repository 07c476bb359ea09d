"""Print `word_order/languages.tsv`: the order in each language's trees under XLING_TREEBANKS."""

from collections import defaultdict
from pathlib import Path

from benchmarks.corpora import treebank_files
from xling_parser.treebank.conllu import read_conllu
from xling_parser.word_order.profile import Profile
from xling_parser.word_order.slots import SLOTS

if __name__ == "__main__":
    by_language: defaultdict[str, list[Path]] = defaultdict(list)
    for path in treebank_files("*/UD_*/*"):
        by_language[path.parent.name.removeprefix("UD_").partition("-")[0].replace("_", " ")].append(path)
    print("language", *SLOTS, sep="\t")
    for language, paths in sorted(by_language.items()):
        profile = Profile.from_trees(block for path in paths for block in read_conllu(path))
        print(language, *(f"{share:.2f}" for share in profile.before), sep="\t")
