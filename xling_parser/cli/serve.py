"""`xling serve`"""

import argparse
import gc
import ipaddress
import sys

from xling_parser.web.listening import LOOPBACK, address, listen, serve
from xling_parser.web.udpipe import create_app, open_models


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--model",
        action="append",
        default=[],
        metavar="NAME|PATH",
        help="may be repeated; the first is the default (default: the shipped models, accurate first)",
    )
    add("--host", default=LOOPBACK, metavar="H", help="0.0.0.0 lets other machines in (default: %(default)s)")
    add("--port", type=int, default=8001, metavar="N", help="0 is any free one (default: %(default)s)")
    add("--threads", type=int, metavar="N", help="default: every core")
    add("--device", default="cpu", help="cpu or cuda")


def run(arguments: argparse.Namespace) -> None:
    models = open_models(arguments.model, threads=arguments.threads, device=arguments.device)
    listener = listen(arguments.host or LOOPBACK, arguments.port)
    is_private = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    print(f"Serving {', '.join(models)} at {address(listener)}; Ctrl-C stops.", file=sys.stderr, flush=True)
    if not is_private:
        print("Anyone who can reach this address can use it: there is no password.", file=sys.stderr)
    # Short commands all but turn the collector off. A server must free its cycles as it goes.
    gc.freeze()
    gc.set_threshold(2000)
    # Other machines may know this one by any name.
    serve(create_app(models, arguments.host if is_private else None), listener)
