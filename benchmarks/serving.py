"""
`xling serve` under many clients: whether every reply is right, and the server's memory after each round.

    python -m benchmarks.serving TREEBANK.conllu
"""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode
from urllib.request import urlopen

import psutil

import xling_parser

CLIENTS, REQUESTS, SENTENCES = 16, 256, 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--rounds", type=int, default=8)
    arguments = parser.parse_args()
    sentences, model = xling_parser.read(arguments.treebank), xling_parser.load(arguments.model, threads=1)
    texts = [
        "".join(str(sentences[(7 * request + at) % len(sentences)]) for at in range(SENTENCES))
        for request in range(REQUESTS)
    ]
    expected = [_trees("".join(map(str, model.parse_conllu(text)))) for text in texts]
    script = "from xling_parser.cli.main import run_process; run_process()"
    command = [
        sys.executable,
        "-c",
        script,
        "serve",
        "--model",
        arguments.model,
        "--port",
        "0",
        "--threads",
        "1",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        address = server.stderr.readline().split(" at ")[1].split(";")[0]

        def ask(text: str) -> list[list[str]]:
            with urlopen(f"{address}/process", urlencode({"data": text, "parser": ""}).encode()) as reply:
                return _trees(json.load(reply)["result"])

        try:
            process = psutil.Process(server.pid)
            print("round  right  MB  CPU seconds")
            with ThreadPoolExecutor(CLIENTS) as clients:
                for number in range(1, arguments.rounds + 1):
                    right = sum(a == b for a, b in zip(clients.map(ask, texts), expected, strict=True))
                    megabytes, seconds = process.memory_info().rss >> 20, sum(process.cpu_times()[:2])
                    print(f"{number:5}  {right}/{REQUESTS}  {megabytes}  {seconds:.1f}")
        finally:
            server.terminate()


def _trees(conllu: str) -> list[list[str]]:
    """The ID, FORM, HEAD and DEPREL of each line."""
    return [cells[:2] + cells[6:8] for cells in (line.split("\t") for line in conllu.split("\n"))]


if __name__ == "__main__":
    main()
