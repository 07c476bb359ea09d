"""Running each measurement in a fresh process on one thread, and setting the peers up."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.corpora import PROJECT, WORK, corpus

PEER_PYTHON = WORK / "peers" / "bin" / "python"
XLING = Path(sys.executable).with_name("xling")
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1"
)
_PEER_DATA = {
    "udpipe": ["train"],
    "spacy": ["train", "one"],
    "spacy_pipeline": ["train-sample", "one"],
    "supar": ["train-sample", "one"],
}


class Finished(NamedTuple):
    seconds: float
    peak_megabytes: float
    output: str
    cpu_seconds: float


def execute(*command: object, **environment: object) -> Finished:
    variables = os.environ | _ONE_THREAD | {name: str(value) for name, value in environment.items()}
    WORK.mkdir(parents=True, exist_ok=True)
    log = WORK / f"messages-{os.getpid()}.log"
    start = time.perf_counter()
    with log.open("wb") as messages:
        process = subprocess.Popen(
            list(map(str, command)), cwd=PROJECT, env=variables, stdout=subprocess.PIPE, stderr=messages
        )
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed:\n{log.read_text()[-3000:]}")
    return Finished(
        time.perf_counter() - start, usage.ru_maxrss / 1024, output.decode(), usage.ru_utime + usage.ru_stime
    )


def _result(finished: Finished) -> Any:
    return json.loads(finished.output.rstrip().rpartition("\n")[2])


def ours(module: str, task: str, *arguments: object, **environment: object) -> Any:
    return _result(execute(sys.executable, "-m", f"benchmarks.{module}", task, *arguments, **environment))


def _install_peers() -> None:
    if not (WORK / "peers" / "ready").exists():
        execute("make", "install", f"VENV={WORK / 'peers'}")
        requirements = PROJECT / "benchmarks" / "peers" / "requirements.txt"
        execute(
            PEER_PYTHON.with_name("uv"),
            "pip",
            "install",
            "--python",
            PEER_PYTHON,
            "--no-deps",
            "-r",
            requirements,
        )
        (WORK / "peers" / "ready").touch()


def udpipe_pipeline(task: str, folder: Path, *arguments: object) -> Any:
    """UDPipe's whole pipeline, with the model in `folder`."""
    _install_peers()
    return _result(
        execute(PEER_PYTHON, "-m", "benchmarks.peers.udpipe_pipeline_peer", task, folder, *arguments)
    )


def run_peer(name: str, task: str, *arguments: object) -> Finished:
    """Install and train the peer first, if that has not been done."""
    _install_peers()
    folder, command = WORK / name, (PEER_PYTHON, "-m", f"benchmarks.peers.{name}_peer")
    folder.mkdir(exist_ok=True)
    if name in _PEER_DATA and not (folder / "trained").exists():
        execute(*command, "train", folder, *map(corpus, _PEER_DATA[name]))
        (folder / "trained").touch()
    return execute(*command, task, folder, *arguments)


def peer(name: str, task: str, *arguments: object) -> Any:
    return _result(run_peer(name, task, *arguments))
