"""Rebuild the shipped morphology: `python -m xling_parser.training.source_morphology TREEBANKS [CODE...]`."""

import argparse
from pathlib import Path

from xling_parser.morphology.building import build_languages
from xling_parser.morphology.shipped import FOLDER
from xling_parser.runtime.model import load_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, help="the folder that holds sources/ and ud-2.16/")
    parser.add_argument("codes", nargs="*", help="the languages to rebuild (default: all)")
    parser.add_argument("-o", "--output", type=Path, default=FOLDER, help="a folder (default: the package's)")
    arguments = parser.parse_args()
    lexicon = load_model("accurate").lexicon
    assert lexicon is not None
    arguments.output.mkdir(parents=True, exist_ok=True)
    build_languages(arguments.treebanks, lexicon.reusable_vectors, arguments.output, arguments.codes)


if __name__ == "__main__":
    main()
