import json
import signal
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest
import requests
from udapi.core.document import Document
from udapi.core.root import Root
from udapi.tool.udpipeonline import UDPipeOnline

import xling_parser
from xling_parser import Sentence
from xling_parser.web.listening import LOOPBACK, listen, running
from xling_parser.web.udpipe import ServedModel, create_app, open_models
from xling_parser.web.udpipe_requests import MAX_BODY_BYTES

TEXT = "Der Hund schläft. Die Katze  frisst Fisch.\n\nWir gehen."


@pytest.fixture(scope="module")
def url():
    with running(create_app(open_models([], threads=1)), listen(LOOPBACK, 0)) as address:
        yield address


@pytest.fixture
def backbone(url):
    reply = requests.get(f"{url}/process?data=a&input=vertical&tagger")
    if "could not be downloaded" in reply.text:
        pytest.skip("the backbone cannot be downloaded")


def result(url, **parameters):
    reply = requests.post(f"{url}/process", parameters, timeout=120)
    assert reply.ok, reply.text
    return reply.json()["result"]


def sentences(conllu):
    return [Sentence(f"{part}\n\n") for part in conllu.split("\n\n") if part]


def test_the_models_are_listed_with_what_they_do(url):
    listed = requests.get(f"{url}/models").json()
    assert listed["default_model"] == "accurate"
    assert listed["models"]["accurate"] == ["tokenizer", "tagger", "parser"]
    assert UDPipeOnline("fast", url).list_models() == ["accurate", "fast", "fast-en", "accurate-en"]


def test_every_kind_of_request_gives_what_the_command_does(url, xling, examples):
    text = "".join(map(str, xling_parser.read(examples / "ja.conllu")))
    expected = xling("parse", examples / "ja.conllu", "--model", "fast")[1]
    fields, endpoint = {"model": "fast", "tagger": "", "parser": ""}, f"{url}/process"
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    replies = [
        requests.get(endpoint, fields | {"data": text}),
        requests.post(endpoint, fields | {"data": text}),
        # As `curl -F data=@file` and `curl --data-binary` send it.
        requests.post(endpoint, fields, files={"data": ("a.conllu", "\ufeff" + text.replace("\n", "\r\n"))}),
        requests.post(f"{endpoint}?model=fast&tagger&parser", f"data={text}".encode(), headers=form),
    ]
    assert [reply.json()["result"] for reply in replies] == [expected] * 4
    assert UDPipeOnline("fast", url).perform_request(fields | {"data": text}) == expected


def test_udapi_tokenizes_tags_and_parses(url, backbone):
    client, root = UDPipeOnline("accurate", url), Root()
    root.text = TEXT
    first, _, _ = client.tokenize_tag_parse_tree(root, resegment=True)
    assert [(node.form, node.upos, node.parent.ord) for node in first.descendants] == [
        ("Der", "DET", 2), ("Hund", "NOUN", 3), ("schläft", "VERB", 0), (".", "PUNCT", 3),
    ]  # fmt: skip
    first.flatten()
    client.tag_parse_tree(first)
    assert [node.parent.ord for node in first.descendants] == [2, 3, 0, 3]
    assert client.segment_text(TEXT) == ["Der Hund schläft.", "Die Katze frisst Fisch.", "", "Wir gehen."]


def test_udapi_keeps_its_own_sentences_and_gets_ranges(url):
    document, lines = Document(), ["Er kam. Sie ging", "und dann?", "Ende."]
    for line in lines:
        document.create_bundle().create_tree().text = line
    UDPipeOnline("accurate", url).process_document(document, tag=False, parse=False, ranges=True)
    assert [tree.text for tree in document.trees] == lines
    for node in document.nodes:
        start, end = map(int, node.misc["TokenRange"].split(":"))
        assert "\n".join(lines)[start:end] == node.form


def test_each_step_writes_its_own_columns_and_the_tagger_replaces(url, backbone):
    given = (
        Sentence.from_words(["Der", "Hund", "schläft"]).with_word(2, upos="ADV", head=1, deprel="dep").conllu
    )
    [tagged], [parsed] = (sentences(result(url, data=given, **{step: ""})) for step in ("tagger", "parser"))
    assert [(word.upos, word.head) for word in tagged] == [("DET", None), ("NOUN", 1), ("VERB", None)]
    assert [word.upos for word in parsed] == ["_", "ADV", "_"] and parsed.root.form == "schläft"


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        (
            {"input": "horizontal", "data": "a\xa0b\tc\r\n\nLe DET", "output": "vertical"},
            "a b\nc\n\nLe\nDET\n\n",
        ),
        ({"input": "vertical", "data": "a b\nc\tX\n\n\nd\n", "output": "horizontal"}, "a\xa0b c\nd\n"),
        ({"tokenizer": "", "data": f" {TEXT}\n\n", "output": "plaintext"}, f" {TEXT}\n\n"),
        ({"tokenizer": "normalized_spaces", "data": "a  b.\t", "output": "plaintext"}, "a b. "),
        ({"tokenizer": "presegmented", "data": "a. B\nc\n", "output": "plaintext"}, "a. B\nc\n"),
        ({"tokenizer": "presegmented", "data": " \n", "parser": ""}, ""),
    ],
)
def test_the_other_formats(url, parameters, expected):
    assert result(url, **parameters) == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"parser=", "'data' is required"),
        (b"data=a&model=../fast", "there is no model '../fast'; this server has accurate, fast"),
        (b"data=a&input=xml", "expected one of conllu, horizontal, vertical"),
        (b"data=a&output=epe", "the output format is 'epe'"),
        (b"data=Dogs+bark&parser=", "the data, line 1: no tabs"),
        (b"data=caf%E9&tokenizer=", "not UTF-8"),
        (b"data=a&input=horizontal&parser=&model=fast", "no UPOS tag"),
        (b"input=horizontal&data=" + b"a+" * 3001, "limit of 3,000 words"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_its_cause(url, body, message):
    reply = requests.post(
        f"{url}/process", body, headers={"Content-Type": "application/x-www-form-urlencoded"}
    )
    assert reply.status_code == 400 and message in reply.text


def test_a_body_that_is_no_whole_form_is_refused(url):
    assert "expected a form" in requests.post(f"{url}/process", json={"data": "a"}).text
    request = requests.Request("POST", f"{url}/process", files={"data": "a" * 100}).prepare()
    kind = {"Content-Type": request.headers["Content-Type"]}
    assert "ends before" in requests.post(request.url, request.body[:-60], headers=kind).text


def test_too_much_is_refused_before_it_is_sent_and_the_reason_arrives(url):
    connection = HTTPConnection(url.removeprefix("http://"), timeout=10)
    connection.request("POST", "/process", headers={"Content-Length": str(10**10)})
    assert connection.getresponse().status == 413
    connection.close()
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.urlopen(f"{url}/process", b"data=" + b"a" * 3 * MAX_BODY_BYTES)
    assert b"limit of 4 MiB" in refusal.value.read()
    assert requests.post(f"{url}/process", iter([b"a" * MAX_BODY_BYTES] * 2)).status_code == 413


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
    ],
)
def test_the_pages_of_other_sites_are_refused(url, headers, status):
    assert requests.get(f"{url}/models", headers=headers).status_code == status


def test_sixteen_clients_each_get_their_own_reply(url, examples):
    given = xling_parser.read(examples / "en-train.conllu")
    texts = ["".join(map(str, given[start : start + 20])) for start in range(32)]
    parser = xling_parser.load("fast", threads=1)
    with ThreadPoolExecutor(16) as clients:
        replies = list(
            clients.map(lambda text: result(url, data=text, model="fast", tagger="", parser=""), texts)
        )
    assert replies == ["".join(map(str, parser.parse_conllu(text))) for text in texts]


def test_work_stops_when_the_client_has_gone():
    has_started, has_stopped = threading.Event(), threading.Event()

    class EndlessParser:
        def parse_blocks(self, blocks, progress):
            has_started.set()
            try:
                for _ in range(2000):
                    progress(1)
                    time.sleep(0.01)
                yield from blocks
            finally:
                has_stopped.set()

    with running(create_app({"a": ServedModel(EndlessParser(), False)}), listen(LOOPBACK, 0)) as address:
        connection = HTTPConnection(address.removeprefix("http://"))
        connection.request("GET", "/process?" + urlencode({"data": "a", "input": "vertical", "parser": ""}))
        assert has_started.wait(10)
        connection.close()
        assert has_stopped.wait(10)


def test_the_command_serves_only_the_named_model_until_it_is_stopped(xling):
    script = "from xling_parser.cli.main import run_process; run_process()"
    command = [sys.executable, "-c", script, "serve", "--model", "fast", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().split(" at ")[1].split(";")[0]
            assert address.startswith("http://127.0.0.1:")
            assert list(json.load(urllib.request.urlopen(f"{address}/models"))["models"]) == ["fast"]
            status, _, message = xling("serve", "--model", "fast", "--port", address.rpartition(":")[2])
            assert status == 1 and "cannot listen" in message
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stderr.read() == ""
