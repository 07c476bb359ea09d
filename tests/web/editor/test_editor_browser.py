"""The page in Chromium, against `xling annotate` in a process of its own."""

import json
import shutil
import signal
import subprocess
import sys
import urllib.error
import urllib.request
from typing import NamedTuple

import pytest
from playwright.sync_api import expect, sync_playwright

from xling_parser.parser import load
from xling_parser.treebank.conllu import read_conllu

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")
expect.set_options(timeout=20_000)
DOGS = "The old dog sleeps in the garden."


class Server(NamedTuple):
    process: subprocess.Popen
    url: str


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def start(parser, treebank, tmp_path):
    """Runs the command. Asking for `parser` puts the backbone in the cache first."""
    processes = []

    def run(text=None):
        program = "from xling_parser.cli.main import run_process; run_process()"
        command = [sys.executable, "-c", program, "annotate", treebank, "--no-browser"]
        if text is not None:
            (tmp_path / "text.txt").write_text(text, "utf-8")
            command += ["--text", tmp_path / "text.txt"]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return Server(processes[-1], processes[-1].stdout.readline().strip())

    yield run
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def visit(browser):
    """Opens a tab on a laptop's screen. A script error, or a request to any other address, fails the test."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 680}), []

    def open_tab(server):
        page = context.new_page()
        page.on("pageerror", faults.append)
        origin = server.url.partition("?")[0]
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.goto(server.url)
        return settled(page)

    yield open_tab
    context.close()
    assert not faults


def settled(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


def press(page, *steps):
    """A step is a key, or else text to type."""
    for step in steps:
        is_key = step in ("Enter", "Escape", "Home", "End") or step.startswith(("Arrow", "Control+"))
        (page.keyboard.press if is_key else page.keyboard.type)(step)
        if not step.startswith("Arrow"):
            settled(page)


def word(page, number, part=".form"):
    return page.locator(f'.word[data-word="{number}"] {part}')


def label(page, number):
    return page.locator(f'.label[data-word="{number}"]')


def stored(treebank):
    return [sentence for block in read_conllu(treebank) for sentence in block]


def correct_by_keyboard(page, gold):
    """Set every head, and the tags and labels that are wrong, until nothing moves any more."""
    tags, labels = page.locator(".word .upos"), page.locator(".label")
    press(page, "Home")
    for right in gold:
        press(page, "h", str(right.head), "Enter", "ArrowRight")
    while True:
        shown = zip(gold, tags.all_inner_texts(), labels.all_inner_texts(), strict=True)
        wrong = [(right, tag) for right, tag, deprel in shown if (tag, deprel) != (right.upos, right.deprel)]
        if not wrong:
            return
        right, tag = wrong[0]
        steps = ("l", right.deprel) if tag == right.upos else ("t", right.upos)
        press(page, "Home", *["ArrowRight"] * (right.id - 1), *steps, "Enter")


def right_cells(parser, golds):
    parsed = parser.parse([[each.form for each in gold] for gold in golds])
    pairs = [pair for ours, gold in zip(parsed, golds, strict=True) for pair in zip(ours, gold, strict=True)]
    return sum((a.upos == b.upos) + ((a.head, a.deprel) == (b.head, b.deprel)) for a, b in pairs)


def test_from_raw_text_to_a_treebank_and_a_better_parser(
    start, visit, examples, treebank, parser, format_errors
):
    pytest.importorskip("torch")
    golds = [gold for gold in stored(examples / "cy.conllu") if "'" not in gold.text]
    taught, held_out = {gold.text: gold for gold in golds[:4]}, golds[4:]
    server = start("\n\n".join(taught))
    page = visit(server)
    for _ in taught:
        correct_by_keyboard(page, taught["".join(page.locator("#text").evaluate(OWN_TEXT)).strip()])
        press(page, "a")
    expect(page.locator("#finished")).to_contain_text("Every sentence of your text has been annotated")
    expect(page.locator("#totals")).to_contain_text("4 sentences accepted")
    expect(page.locator("#chart circle")).not_to_have_count(0)
    expect(page.locator("#teacher")).to_have_text("Parser has learnt 4 sentences", timeout=300_000)
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait() == 0

    def trees(sentences):
        return {each.text: [(w.form, w.upos, w.head, w.deprel) for w in each] for each in sentences}

    assert trees(stored(treebank)) == trees(taught.values())
    assert format_errors(treebank.read_text("utf-8")) == []
    assert right_cells(load(treebank.with_suffix(".annotate-model")), held_out) > right_cells(
        parser, held_out
    )


OWN_TEXT = (
    "text => [...text.childNodes].filter(node => node.nodeName !== 'BUTTON').map(node => node.textContent)"
)


def test_correcting_by_mouse_and_losing_nothing(start, visit, treebank):
    server = start(DOGS)
    page, other_tab = visit(server), visit(server)
    word(page, 2).drag_to(word(page, 7))
    label(settled(page), 2).click()
    page.get_by_role("option").filter(has_text="clause as subject").click()
    word(settled(page), 8, ".upos").click()
    page.get_by_role("option").filter(has_text="interjection").click()
    word(settled(page), 3, ".lemma").click()
    page.fill("#picker-input", "hound")
    page.click("#picker-submit")
    word(settled(page), 5).click()
    page.click("[data-command=head]")
    word(page, 1).click()
    settled(page)
    [sentence] = stored(treebank)
    assert (sentence.word(2).head, sentence.word(2).deprel, sentence.word(5).head) == (7, "csubj", 1)
    assert (sentence.word(8).upos, sentence.word(3).lemma) == ("INTJ", "hound")

    # A second root moves the first, and the page says so. A likely arc is one click away.
    word(page, 6).click()
    page.click("[data-command=root]")
    expect(label(page, sentence.root.id)).to_contain_class("moved")
    expect(page.locator("#hint")).to_contain_text(sentence.root.form)
    page.locator("#sentence [data-command=undo]").click()
    assert settled(page) and stored(treebank) == [sentence]
    word(page, 7).click()
    choice = page.locator("#arc-choices .choice:not(.current)").first
    deprel = choice.locator("b").inner_text()
    choice.click()
    assert settled(page) and stored(treebank)[0].word(7).deprel == deprel

    # A breach shows, and can be accepted. The other tab follows.
    press(page, "End", "t", "PUNCT", "Enter", "l", "obj", "Enter")
    expect(page.locator("#breaches")).to_contain_text("should be punct")
    expect(page.locator("#accept-text")).to_have_text("Accept anyway")
    expect(label(other_tab, 8)).to_have_text("obj")

    # Another program breaks the file, and then mends it with a change of its own.
    ours = treebank.read_text("utf-8")
    treebank.write_text(ours + "1\tbroken\n", "utf-8")
    press(page, "t", "X", "Enter")
    expect(page.locator("#alarm")).to_contain_text("Your last change was not made")
    assert treebank.read_text("utf-8").endswith("broken\n")
    treebank.write_text(ours.replace("hound", "theirs"), "utf-8")
    expect(word(page, 3, ".lemma")).to_have_text("theirs")

    page.click("[data-command=accept]")
    expect(settled(page).locator("#saved")).to_have_text("Saved")
    server.process.kill()
    [sentence] = stored(treebank)
    assert (sentence.word(3).lemma, sentence.word(8).deprel) == ("theirs", "obj")
    expect(page.locator("#alarm")).to_contain_text("not running")

    page = visit(start(DOGS))
    press(page, "/")
    page.fill("#query", "cat")
    expect(page.locator("#no-sentences")).to_have_text("No sentence matches.")
    page.fill("#query", "theirs garden")
    expect(page.locator("#found")).to_have_text("1 sentence")
    press(page, "ArrowDown", "Enter")
    expect(page.locator("#sentence-state")).to_have_text("Accepted")


def test_any_script_and_length_stays_text_and_in_view(start, visit, treebank, format_errors):
    server = start()
    page = visit(server)
    page.locator("#finished .add-text").click()
    # These words have no clitics, so the splitter leaves them for the keys to cut.
    page.fill("#new-text", "ילד קטן קורא ספר.\n\n" + " ".join(f"long{n}" for n in range(80)))
    page.click("#add")
    expect(word(page, 1)).to_have_text("ילד")
    assert word(page, 1).bounding_box()["x"] > word(page, 2).bounding_box()["x"]
    press(
        page,
        "Home",
        "m",
        "י לד",
        "Enter",
        "ArrowLeft",
        "ArrowLeft",
        "s",
        "ק טן",
        "Enter",
        "ArrowLeft",
        "ArrowLeft",
        "b",
    )
    assert [each.text for each in stored(treebank)[:2]] == ["ילד קטן", "קורא ספר."]
    expect(page.locator(".range")).to_have_text("ילד")
    press(page, "c", "Enter")
    assert [each.form for each in stored(treebank)[0]] == ["י", "לד", "ק", "טן", "קורא", "ספר", "."]

    markup = '<script>alert(1)</script><img/src="x">'
    press(page, "Home", "w", markup, "Enter", "e", markup, "Enter")
    expect(word(page, 1)).to_have_text(markup)
    assert page.locator("main img, main script").count() == 0

    press(page, "x", "End")
    expect(word(page, 80)).to_be_in_viewport()
    press(page, "h", "1", "Enter")
    assert stored(treebank)[1].word(80).head == 1
    expect(page.locator("[data-command=accept]")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert format_errors(treebank.read_text("utf-8")) == []


def status_of(url, headers):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            urllib.request.Request(url, json.dumps({}).encode(), headers)
        ) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def test_the_word_list_and_who_may_use_the_editor(start, visit, treebank):
    server = start(f"{DOGS} Now the cat sees the dog.")
    page = visit(server)
    page.get_by_role("link", name="Word list").click()
    expect(page.locator("#word-rows th").first).to_have_text("the")
    press(page, "Enter", "det", "Enter", "Enter", "noun", "Enter")
    expect(page.locator("#words-tagged")).to_contain_text("2 words tagged")
    assert [(each.form, each.upos) for each in stored(treebank)[0]] == [("the", "DET"), ("dog", "NOUN")]

    origin, _, token = server.url.partition("/?token=")
    assert origin.startswith("http://127.0.0.1:")
    call, ours = f"{origin}/api/export", {"X-Token": token}
    assert status_of(call, ours) == 200
    for headers in (
        {},
        {"X-Token": "x"},
        ours | {"Origin": "http://example.invalid"},
        ours | {"Host": "example.invalid"},
    ):
        assert status_of(call, headers) == 403
    second = start()
    assert (second.url, second.process.wait()) == ("", 1)
