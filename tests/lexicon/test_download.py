"""Downloads, from a server on this machine. `make wheel-check` repeats these with the newest client."""

import http.server
import os
import subprocess
import sys
import threading

import pytest

CONTENT = b'{"hidden_size": 8}'
# The client reads its settings as it is imported, so each download has a process of its own.
PROGRAM = """
import sys, time
from xling_parser.lexicon.pretrained import Pretrained
from xling_parser.treebank.errors import InputError
time.sleep = lambda seconds: None
try:
    print(Pretrained("some/model", None, 8).config)
except InputError as error:
    sys.exit(str(error))
"""


class Hub(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.agents.append(self.headers["User-Agent"])
        if self.server.fault != "dropped at once":
            self.send_response(200)
            for header in ("ETag", '"1"'), ("X-Repo-Commit", "a" * 40), ("Content-Length", len(CONTENT)):
                self.send_header(*header)
            self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        if self.server.fault is None:
            self.wfile.write(CONTENT)

    def do_CONNECT(self):
        self.send_error(403)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.fault, server.agents = None, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def download(hub, home):
    address = f"127.0.0.1:{hub.server_port}"
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    environment |= {"HOME": str(home), "HF_ENDPOINT": f"http://{address}"}
    if hub.fault == "refused by a proxy":
        environment |= {"HF_ENDPOINT": f"https://{address}", "HTTPS_PROXY": f"http://{address}"}
    return subprocess.run([sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("fault", ["dropped at once", "dropped midway", "refused by a proxy"])
def test_a_failed_download_gets_a_message(hub, tmp_path, fault):
    hub.fault = fault
    result = download(hub, tmp_path)
    assert "config.json could not be downloaded" in result.stderr.splitlines()[-1]
    # The client says when it tries again.
    assert "Traceback" not in result.stderr and result.stderr.count("\n") < 20


def test_a_file_is_fetched_once_and_without_telemetry(hub, tmp_path):
    assert download(hub, tmp_path).stdout == "{'hidden_size': 8}\n"
    assert hub.agents and not any("torch" in agent or "agent/" in agent for agent in hub.agents)
    hub.agents.clear()
    assert download(hub, tmp_path).stdout and not hub.agents
    [blob] = tmp_path.glob("**/blobs/*")
    blob.write_bytes(CONTENT[:5])
    assert f"{blob}: this file cannot be read" in download(hub, tmp_path).stderr
