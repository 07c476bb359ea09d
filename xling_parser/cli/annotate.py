"""`xling annotate`"""

import argparse
import secrets
import sys
import threading
import webbrowser
from contextlib import suppress

from xling_parser.web.editor.app import create_app
from xling_parser.web.editor.editor import open_editor
from xling_parser.web.listening import LOOPBACK, address, listen, serve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("treebank", metavar="TREEBANK.conllu", help="where your work is kept; created if new")
    parser.add_argument(
        "--text",
        nargs="+",
        action="extend",
        default=[],
        metavar="CORPUS",
        help="raw text or CoNLL-U to draw sentences from",
    )
    parser.add_argument(
        "--model",
        default="accurate",
        metavar="NAME|PATH",
        help="the parser to start from (default: accurate)",
    )
    parser.add_argument("--port", type=int, default=0, metavar="N", help="default: any free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def run(arguments: argparse.Namespace) -> None:
    with listen(LOOPBACK, arguments.port) as listener:
        print("Reading the text and starting the parser...", file=sys.stderr)
        with open_editor(arguments.treebank, arguments.text, arguments.model) as editor:
            token = secrets.token_urlsafe(24)
            url = f"{address(listener)}/?token={token}"
            print(
                "The editor is at this address. Each change is saved at once; Ctrl-C stops it.",
                file=sys.stderr,
            )
            print(url, flush=True)
            if not arguments.no_browser:
                # Some browsers hold the call until they are closed.
                threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
            with suppress(KeyboardInterrupt):
                serve(create_app(editor, token), listener)
            editor.finish_learning()
            if editor.model_folder.is_dir():
                print(f"The parser is in {editor.model_folder}, for `xling parse --model`.", file=sys.stderr)
