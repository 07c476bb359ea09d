"""
How long the page of `xling annotate` makes its user wait: `python -m benchmarks.annotator_latency [ROUNDS]`

The file holds 10,000 English sentences, which the parser is learning throughout, and the text a million words
of many languages. Each time runs in Chromium, from the key to the frame that shows the saved result.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.corpora import treebank_files
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.sentence import Sentence

_SENTENCES, _TEXT_WORDS = 10_000, 1_000_000
# A hurried annotator's pause before each key.
_PAUSE_MILLISECONDS = 400
_TIME_A_KEY = """key => new Promise(resolve => {
    const start = performance.now();
    const watcher = new MutationObserver(() => {
        if (document.body.ariaBusy !== "false") return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    watcher.observe(document.body, {attributes: true});
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
})"""


def _sentences(*patterns: str) -> Iterator[Sentence]:
    paths = (path for pattern in patterns for path in treebank_files(pattern))
    return (sentence for path in paths for block in read_conllu(path) for sentence in block)


def write_inputs(treebank: Path, text: Path) -> None:
    annotated = islice(_sentences("ud-2.16/UD_English-EWT/*-train"), _SENTENCES)
    treebank.write_text("".join(map(str, annotated)), "utf-8")
    words = 0
    with text.open("w", encoding="utf-8") as file:
        for sentence in _sentences("ud-2.2/*/*-dev", "ud-2.16/*/*-dev"):
            file.write(f"{sentence.text}\n\n")
            if (words := words + len(sentence)) >= _TEXT_WORDS:
                return
    raise SystemExit(f"XLING_TREEBANKS holds only {words:,} words of text")


def measure(page: Page, server: psutil.Process, rounds: int) -> dict[str, list[tuple[float, float]]]:
    """For each kind of wait: its milliseconds, and those that the server computed for meanwhile."""
    waits: dict[str, list[tuple[float, float]]] = {"A correction": [], "The next sentence": []}
    for _ in range(rounds):
        # Take a likely tag, take a likely arc, make the word the root, and accept.
        for key in "52ra":
            page.wait_for_timeout(_PAUSE_MILLISECONDS)
            if key == "2" and page.locator("#arc-choices .choice").count() < 2:
                continue
            before = sum(server.cpu_times()[:2])
            waited = page.evaluate(_TIME_A_KEY, key)
            computed = 1000 * (sum(server.cpu_times()[:2]) - before)
            waits["The next sentence" if key == "a" else "A correction"].append((waited, computed))
    return waits


def main(rounds: str = "30") -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        treebank, text = Path(folder) / "treebank.conllu", Path(folder) / "text.txt"
        write_inputs(treebank, text)
        program = "from xling_parser.cli.main import run_process; run_process()"
        arguments = ["annotate", str(treebank), "--text", str(text), "--no-browser"]
        with psutil.Popen([sys.executable, "-c", program, *arguments], stdout=subprocess.PIPE) as server:
            try:
                url = server.stdout.readline().decode().strip()
                started = sum(server.cpu_times()[:2])
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.goto(url)
                page.wait_for_selector(".word")
                waits = measure(page, server, int(rounds))
                print(f"Starting took {started:.0f} s of CPU. At the end: {page.inner_text('#teacher')}.")
                print(f"The server holds {server.memory_info().rss / 1e9:.1f} GB.\n")
            finally:
                server.kill()
    print(
        "| Milliseconds | Median | 95th percentile | Longest | Server's CPU, median |\n|---|--:|--:|--:|--:|"
    )
    for name, pairs in waits.items():
        waited, computed = np.array(pairs).T
        figures = [*np.percentile(waited, [50, 95, 100]), np.median(computed)]
        print(f"| {name} | {' | '.join(f'{figure:.0f}' for figure in figures)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
