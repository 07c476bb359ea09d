"""Choosing a command, and turning failures into messages and exit statuses."""

import argparse
import errno
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from xling_parser import __version__
from xling_parser.treebank.errors import InputError, UsageError

# Each is a module here with `add_arguments` and `run`. Only the one that is called is imported.
COMMANDS = {
    "parse": "give dependency trees to CoNLL-U, tokens or raw text",
    "score": "compare parsed sentences with gold ones",
    "order": "show the word order of a treebank or of unparsed text",
    "draw": "draw trees in the terminal, as SVG or as HTML",
    "adapt": "teach a model a language from corrected sentences, a word list or raw text",
    "suggest": "choose the sentences to correct, or the words to tag, next",
    "annotate": "correct trees in the browser, with a parser that learns as you go",
    "distill": "train a small, fast model for one language from raw text",
    "serve": "answer parsing requests over HTTP, as UDPipe's service does",
    "configs": "copy the training configs into a folder",
    "export": "turn an AllenNLP archive into a model for `xling parse`",
    "align": "map one language's word vectors into another's space",
    "study": "run the paper's experiments and write their report",
}
# The packages of the extras. These commands need only `adapt`; the others that miss one need `train`.
_OPTIONAL_PACKAGES = {"allennlp", "torch", "transformers", "scipy", "matplotlib", "_jsonnet"}
_ADAPTING_COMMANDS = {"adapt", "distill", "annotate"}
BAD_INPUT, WRONG_CALL = 1, 2


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else list(argv)
    parser = argparse.ArgumentParser(
        prog="xling", description="Dependency trees for languages without a treebank."
    )
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    _prepare_streams()
    try:
        for name, summary in COMMANDS.items():
            subparser = subparsers.add_parser(
                name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
            )
            if argv[:1] == [name]:
                command = import_module(f"xling_parser.cli.{name}")
                command.add_arguments(subparser)
                subparser.set_defaults(run=command.run)
        arguments = parser.parse_args(argv)
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has what it wanted.
        _drop_unwritten_output()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except OSError as error:
        if error.filename is None and _drop_unwritten_output():
            cause = "it is closed" if error.errno == errno.EBADF else error.strerror
            return _fail(f"standard output: {cause}", BAD_INPUT)
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), BAD_INPUT)
    except UsageError as error:
        return _fail(str(error), WRONG_CALL)
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] not in _OPTIONAL_PACKAGES:
            raise
        return _fail(_missing_extra(argv[0]), WRONG_CALL)
    return 0


def _missing_extra(command: str) -> str:
    if command in _ADAPTING_COMMANDS:
        extra, install = "adapt", 'pip install ".[adapt]"'
    else:
        extra, install = "train", 'pip install ".[train]" && pip install --no-deps allennlp==2.10.1'
    return f"`xling {command}` needs the `{extra}` extra; in a clone of the project, run: {install}"


def _drop_unwritten_output() -> bool:
    """Whether standard output takes no more. Python would then complain again as it flushes on exit."""
    try:
        sys.stdout.flush()
        os.write(sys.stdout.fileno(), b"")
    except io.UnsupportedOperation:
        return False
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return True
    return False


def _prepare_streams() -> None:
    """Speak UTF-8. With a stream closed, as by `>&-`, writing results fails and messages go nowhere."""
    if sys.stdout is None:
        sys.stdout = open(os.open(os.devnull, os.O_RDONLY), "w")  # noqa: SIM115 (open to the end)
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _fail(message: str, status: int) -> int:
    print(f"xling: {message}", file=sys.stderr)
    return status


def run_process() -> None:
    """The console script."""
    _prepare_streams()
    logger = logging.getLogger("xling_parser")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    # Being told to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Imports make many objects that live to the end. Searching them for cycles, on the way in and on
    # the way out, would be a quarter of a short run.
    gc.set_threshold(500_000)
    status = main()
    gc.freeze()
    sys.exit(status)
