"""`xling configs`"""

import argparse
import sys
from pathlib import Path

from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.files import write_whole

_CONFIGS = Path(__file__).parents[1] / "training_configs"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if need be; no file in it is replaced")


def run(arguments: argparse.Namespace) -> None:
    sources = sorted(path for path in _CONFIGS.rglob("*") if path.is_file())
    copies = {arguments.folder / source.relative_to(_CONFIGS): source.read_bytes() for source in sources}
    for path, content in copies.items():
        if path.exists() and path.read_bytes() != content:
            raise UsageError(f"{path} is there already, and differs from this version's; name another folder")
    for path, content in copies.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with write_whole(path) as file:
                file.write(content)
    print(f"The configs are in {arguments.folder}, with the examples that they default to.", file=sys.stderr)
