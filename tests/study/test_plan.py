import pytest

from xling_parser.study.plan import load_study


def test_the_papers_grid(project):
    study = load_study(project / "studies" / "paper.jsonnet")
    names = [cell.name for cell in study.cells]
    assert len(set(names)) == len(names)
    assert {"rnn_graph.3", "no_positions.tags.2", "conditioned.1", "rnn_backbone.3", "paper_size.1"} <= set(
        names
    )
    assert "conditioned" not in study.tag_only_models, "it reads only tags already"
    assert len(study.treebanks.languages) == 31
    assert len(study.select(["transfer.*"])) >= 8
    assert [cell.name for cell in study.select(["2", "selfatt_graph.1", "2"])] == [names[1], names[0]]


def test_fingerprints_follow_the_config_but_not_paths_or_the_shell(workshop, monkeypatch):
    def fingerprint(**fields):
        workshop.write([workshop.model("rnn_graph", **fields)])
        return load_study(workshop.path).models[0].fingerprint

    plain = fingerprint()
    monkeypatch.setenv("SIZE", "paper")
    assert fingerprint(label="Another") == plain
    assert plain != fingerprint(environment={"SIZE": "paper"})
    assert plain != fingerprint(overrides={"trainer": {"num_epochs": 1}})
    here, there = (
        fingerprint(environment={"LEXICON": "aligned", "VECTORS": folder + "/{lang}.vec"}) for folder in "ab"
    )
    assert here == there


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"seed": 1}, "unknown field `seed`"),
        ({"seeds": ["1"]}, "models[0].seeds[0]"),
        ({"seeds": [1, 1]}, "all different"),
        ({"name": "../up"}, "models[0].name"),
        ({"seeds": []}, "models[0].seeds"),
        ({"stands_for": "signed"}, "`stands_for` takes one of"),
        ({"baseline": "absent"}, "not among the models"),
        ({"config": "absent.jsonnet"}, "absent.jsonnet"),
        ({"environment": {"SIZE": "huge"}}, "SIZE is"),
    ],
)
def test_a_faulty_study_is_bad_input(workshop, xling, fields, message):
    workshop.write([workshop.model("rnn_graph") | fields], tag_only=["ja"])
    status, _, messages = xling(*workshop.call("list"))
    assert status == 1
    assert message in messages


def test_a_study_saved_on_windows_means_the_same(workshop):
    workshop.write([workshop.model("rnn_graph", label="Réseau")])
    plain = load_study(workshop.path)
    workshop.path.write_text("// Mine.\n" + workshop.path.read_text(), "utf-8-sig", newline="\r\n")
    assert load_study(workshop.path) == plain


def test_wrong_calls(workshop, xling, monkeypatch):
    workshop.write([workshop.model("rnn_graph")])
    monkeypatch.delenv("XLING_TREEBANKS", raising=False)
    assert xling("study", "list", workshop.path)[0] == 2
    assert xling(*workshop.call("run", "2"))[0] == 2
    assert xling(*workshop.call("report", "--type", "../case"))[0] == 2


def test_tag_only_models_take_their_own_overrides_over_the_models(workshop):
    model = workshop.model("rnn_graph") | {"overrides": {"trainer": {"num_epochs": 7, "grad_norm": 2}}}
    other = model | {"name": "other", "twin_overrides": {"trainer": {"grad_norm": 3}}}
    workshop.write([model, other], tag_only=["ja"], twin_overrides={"trainer": {"num_epochs": 1}})
    study = load_study(workshop.path)
    own, tag_only = (
        m.evaluate("a", "b")["trainer"] for m in (study.models[0], study.tag_only_models["rnn_graph"])
    )
    assert (own["num_epochs"], tag_only["num_epochs"], tag_only["grad_norm"]) == (7, 1, 2)
    tag_only = study.tag_only_models["other"].evaluate("a", "b")["trainer"]
    assert (tag_only["num_epochs"], tag_only["grad_norm"]) == (7, 3)
