"""The treebanks that the shipped knowledge of languages is learnt from."""

from pathlib import Path
from typing import NamedTuple

from xling_parser.treebank.errors import InputError

# Where a language has several treebanks, which differ in their conventions, we follow this one.
_FOLLOWED = (
    "Chinese-GSD", "Hausa-SouthernAutogramm", "Hebrew-IAHLTwiki", "Indonesian-GSD", "Italian-MarkIT",
    "Korean-GSD", "Latin-CIRCSE", "Old_East_Slavic-RNC", "Portuguese-Bosque", "Russian-GSD",
    "Sanskrit-Vedic", "Turkish-BOUN",
)  # fmt: skip
# The source languages that were in the backbone's pretraining.
KNOWN_TO_XLMR = (
    "am", "ar", "az", "be", "bn", "cs", "cy", "da", "de", "en", "es", "fi", "fr", "gd", "gu", "ha", "he",
    "hi", "hr", "id", "it", "ja", "ka", "ko", "ky", "la", "lv", "mk", "ml", "mr", "nl", "no", "pl", "ps",
    "pt", "ro", "ru", "sa", "sd", "si", "sk", "sl", "sq", "sr", "sv", "tl", "tr", "uk", "uz", "vi", "zh",
)  # fmt: skip


class SourceTreebank(NamedTuple):
    """`language` is a code such as `fr`, and `name` is such as `French-GSD`."""

    language: str
    name: str
    training_files: list[Path]
    is_followed: bool


def source_treebanks(root: Path) -> list[SourceTreebank]:
    """The treebanks in `root/sources`. A test file is learnt from only if there is no other."""
    files = {folder.name[3:]: sorted(folder.glob("*.conllu*")) for folder in root.glob("sources/UD_*")}
    if not files:
        raise InputError(root, None, "there is no folder sources/ with UD treebanks in it")
    languages = {name: paths[0].name.partition("_")[0] for name, paths in files.items()}
    treebanks = []
    for name, paths in sorted(files.items()):
        is_alone = list(languages.values()).count(languages[name]) == 1
        training_files = [path for path in paths if "-test." not in path.name] or paths
        treebanks.append(SourceTreebank(languages[name], name, training_files, is_alone or name in _FOLLOWED))
    return treebanks
