"""Training and parsing through AllenNLP, which is imported only when a cell needs it."""

import io
import logging
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from xling_parser.compute import Compute
from xling_parser.treebank.block import Block
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.errors import InputError

ARCHIVE = "model.tar.gz"


def start_allennlp(compute: Compute, packages: Sequence[str]) -> None:
    """Register this project's components, and the user's of `.allennlp_plugins` and `packages`."""
    import torch

    from xling_parser.plugin.export import import_packages

    import_packages(packages)
    torch.set_num_threads(compute.threads)


def train(config: dict[str, Any], config_path: str, folder: Path, compute: Compute) -> None:
    """Train into `folder`, going on from its last checkpoint if it has been started with this config."""
    from allennlp.commands.train import train_model
    from allennlp.common import Params
    from allennlp.common.checks import ConfigurationError
    from allennlp.common.util import SigTermReceived

    on_gpu = {"use_amp": True} if compute.device != "cpu" else {}
    trainer = on_gpu | config.get("trainer", {}) | {"cuda_device": _cuda_device(compute)}
    params = Params(config | {"trainer": trainer})
    if recover := folder.exists():
        # AllenNLP would refuse data that has moved or another device; the fingerprints allow both.
        params.to_file(str(folder / "config.json"))
    try:
        with _own_logging():
            train_model(params, folder, recover=recover, file_friendly_logging=not sys.stderr.isatty())
    except ConfigurationError as error:
        raise InputError(config_path, None, str(error)) from error
    except SigTermReceived:
        raise KeyboardInterrupt from None


def load_parser(folder: Path, compute: Compute) -> Callable[[Path], Iterator[tuple[Block, Block]]]:
    """A function from a CoNLL-U file to its blocks, each as given and as parsed."""
    from allennlp.models.archival import load_archive

    from xling_parser.training.examples import Excerpt

    model = load_archive(folder / ARCHIVE, _cuda_device(compute)).model.eval()

    def parse(path: Path) -> Iterator[tuple[Block, Block]]:
        for block in read_conllu(path):
            yield from model.parse([Excerpt(block, index) for index in range(len(block))], recurring=True)

    return parse


def _cuda_device(compute: Compute) -> int:
    return -1 if compute.device == "cpu" else int(compute.device.partition(":")[2] or 0)


@contextmanager
def _own_logging() -> Iterator[None]:
    """AllenNLP takes over the process's logging and hooks. Its `out.log` keeps what it would print."""
    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level
    excepthook, on_termination = sys.excepthook, signal.getsignal(signal.SIGTERM)
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        for handler in set(root.handlers) - set(handlers):
            logging.getLogger("tqdm").removeHandler(handler)
            handler.close()
        root.handlers, sys.excepthook = handlers, excepthook
        root.setLevel(level)
        signal.signal(signal.SIGTERM, on_termination)
