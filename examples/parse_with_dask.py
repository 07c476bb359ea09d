"""Parse many files on a Dask cluster with a shared file system: a local one, unless --scheduler is given."""

import argparse
from pathlib import Path

from dask.distributed import Client

import xling_parser


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("files", nargs="+", type=Path)
    options.add_argument("-o", "--output", type=Path, required=True, help="the folder for the parsed files")
    options.add_argument("--scheduler", help="the address of a running cluster")
    arguments = options.parse_args()
    sources = [path.resolve() for path in arguments.files]
    targets = [arguments.output.resolve() / path.name for path in arguments.files]
    if len(set(targets)) < len(targets):
        options.error("two files have the same name, so one output would replace the other")
    arguments.output.mkdir(parents=True, exist_ok=True)

    with Client(arguments.scheduler) if arguments.scheduler else Client(dashboard_address=None) as client:
        # Each worker loads the parser once. Dask supplies the threads.
        parser = client.scatter(xling_parser.load(threads=1), broadcast=True)
        write = xling_parser.Parser.write_file
        client.gather([client.submit(write, parser, *pair) for pair in zip(sources, targets, strict=True)])


if __name__ == "__main__":
    main()
