import lzma
import shutil

import pytest
from filelock import FileLock

from xling_parser.study.plan import load_study
from xling_parser.study.results import load_result

pytest.importorskip("allennlp")
TAGS_ONLY = {"LEXICON": "none"}


def brief(epochs=1):
    return {"trainer": {"num_epochs": epochs}, "dataset_reader": {"words_per_file": 30}}


def states(workshop, xling):
    status, output, _ = xling(*workshop.call("list"))
    assert status == 0
    return [line.split("\t")[2] for line in output.splitlines()]


def run(workshop, xling, *cells):
    return xling(*workshop.call("run", *cells, "--threads", 1))


def first_result(workshop):
    return load_result(workshop.results, load_study(workshop.path).cells[0])


def test_a_miniature_study_from_training_to_report(workshop, xling):
    for code in ("en", "fr", "fi", "ja", "cy", "tr"):
        (workshop.folder / f"{code}.vec").write_text("2 2\nthe 1 0\n. 0 1\n")
    aligned = {"LEXICON": "aligned", "VECTORS": f"{workshop.folder}/{{lang}}.vec"}
    workshop.add("tr", "Turkish", "dev", "tr")
    workshop.write(
        [
            workshop.model(
                "selfatt_graph", environment=aligned, overrides=brief() | {"model": {"lexicon": {"dim": 2}}}
            )
            | {"twin": False},
            workshop.model("rnn_stack", overrides=brief(), baseline="selfatt_graph"),
        ],
        environment=TAGS_ONLY,
        transfer_model=workshop.model("transfer", "rnn_graph", overrides=brief()),
        transfer_treebanks={
            "folders": ["ud"],
            "languages": {"en": ["UD_English-Toy"], "tr": ["UD_Turkish-Toy"]},
        },
    )
    status, output, messages = run(workshop, xling)
    assert status == 0, messages
    assert output == f"{workshop.folder}/work/report/index.html\n"
    assert states(workshop, xling) == ["done"] * 4
    assert (workshop.folder / "work" / "rnn_stack.1" / "model.tar.gz").exists()
    for name in (
        "tables/scores.tex",
        "tables/transfer.tsv",
        "figures/dendrogram.pdf",
        "figures/differences.svg",
    ):
        assert (workshop.folder / "work" / "report" / name).stat().st_size
    result = first_result(workshop)
    assert len(result.treebanks) == 6
    assert result.training.cpu_seconds > 0
    assert result.training.threads == 1


def test_a_tag_only_model_reads_tags_alone_and_scores_its_own_languages(workshop, xling):
    workshop.write([workshop.model("rnn_graph", overrides=brief())], tag_only=["ja"])
    assert run(workshop, xling, "rnn_graph.tags.1")[0] == 0
    assert states(workshop, xling) == ["to do", "done"]
    assert list(load_result(workshop.results, load_study(workshop.path).cells[1]).treebanks) == [
        "UD_Japanese-Toy"
    ]


def test_an_interrupted_cell_goes_on_from_its_checkpoint(workshop, xling, monkeypatch):
    from allennlp.training import GradientDescentTrainer

    epochs, batch_outputs = [], GradientDescentTrainer.batch_outputs

    def interrupt_once(trainer, batch, for_training):
        # An epoch is one batch here.
        if for_training:
            epochs.append(trainer._epochs_completed)
            if len(epochs) == 2:
                raise KeyboardInterrupt
        return batch_outputs(trainer, batch, for_training)

    monkeypatch.setattr(GradientDescentTrainer, "batch_outputs", interrupt_once)
    workshop.write([workshop.model("rnn_graph", overrides=brief(2))], environment=TAGS_ONLY)
    assert run(workshop, xling, 1)[0] == 130
    assert states(workshop, xling) == ["interrupted"]
    (workshop.folder / "ud").rename(workshop.folder / "moved")
    workshop.path.write_text(workshop.path.read_text().replace('"ud"', '"moved"'))
    assert run(workshop, xling, 1)[0] == 0
    assert first_result(workshop).training.attempts == 2

    workshop.add("de", "German", "test", "fr", folder="moved")
    assert states(workshop, xling) == ["trained"]
    assert run(workshop, xling, 1)[0] == run(workshop, xling, 1)[0] == 0
    assert "UD_German-Toy" in first_result(workshop).treebanks
    assert epochs == [0, 1, 1]


def test_a_result_is_known_on_another_machine_until_something_changes(workshop, make_workshop, xling):
    other = make_workshop("other")
    for place in (workshop, other):
        place.write([place.model("rnn_graph", overrides=brief())], environment=TAGS_ONLY)
    assert run(workshop, xling, 1)[0] == 0
    shutil.copytree(workshop.results, other.results)
    for path in list(other.folder.glob("ud/*/*.xz")):
        path.with_suffix("").write_bytes(lzma.decompress(path.read_bytes()))
        path.unlink()
    assert states(other, xling) == ["done"]
    shutil.copy(
        other.project / "examples" / "fr.conllu", other.folder / "ud/UD_English-Toy/en_toy-ud-train.conllu"
    )
    assert states(other, xling) == ["changed"]

    workshop.write([workshop.model("rnn_graph", overrides=brief(2))], environment=TAGS_ONLY)
    assert states(workshop, xling) == ["changed"]
    assert run(workshop, xling, 1)[0] == 0
    assert states(workshop, xling) == ["done"]
    assert len(list(workshop.folder.glob("work/rnn_graph.1*/model.tar.gz"))) == 2, "the old model is kept"


def test_a_cell_that_another_process_holds_is_left_alone(workshop, xling):
    workshop.write([workshop.model("rnn_graph")])
    with FileLock(workshop.folder / "work" / "rnn_graph.1.lock"):
        assert states(workshop, xling) == ["running"]
        assert run(workshop, xling, 1)[0] == 0
    assert states(workshop, xling) == ["to do"]


def test_a_source_without_training_data_is_bad_input(workshop, xling):
    workshop.write([workshop.model("rnn_graph")], source="fr")
    assert states(workshop, xling) == ["no data"]
    status, _, messages = run(workshop, xling)
    assert status == 1
    assert "fr_*-ud-train.conllu" in messages
