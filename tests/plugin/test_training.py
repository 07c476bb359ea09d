import json
import os
import subprocess
import sys

import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.models import load_archive
from allennlp.modules import Seq2SeqEncoder

from xling_parser.plugin.base import DependencyParser
from xling_parser.plugin.reader import ConlluReader
from xling_parser.plugin.sampler import WordCountSampler
from xling_parser.training.learner import Learner
from xling_parser.treebank.conllu import read_conllu
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.trees.transitions import oracle

PAPER_MODELS = ["selfatt_graph", "rnn_graph", "selfatt_stack", "rnn_stack"]
ABLATIONS = ["ablations/signed", "ablations/absolute", "ablations/no_positions"]
FROZEN, WHOLLY_TUNED = {"model.update_rank": 0}, {"model.fine_tune": True}
ACCURATE_VARIANTS = [
    FROZEN,
    WHOLLY_TUNED,
    {"model.fallback": None},
    # A fallback may read features that the model does not, and the other way round.
    {"model.fallback": "fast"},
    {"model.fallback": "fast", "model.features": ["Case"]},
    {"model.features": ["Number=Plur", "Tense"], "model.inputs.flag_dropout": 0.1},
]


def metrics(archive):
    return json.loads(archive.with_name("metrics.json").read_text())


@pytest.mark.parametrize(
    ("config", "options"),
    [(config, {}) for config in [*PAPER_MODELS, *ABLATIONS, "fast_en", "accurate_en"]]
    + [(config, {"SIZE": "paper", "overrides": {"trainer.num_epochs": 1}}) for config in PAPER_MODELS]
    + [("accurate_en", {"overrides": overrides}) for overrides in ACCURATE_VARIANTS],
)
def test_each_config_trains_predicts_and_exports(
    config, options, train, predict, xling, examples, tmp_path, assert_trees, without_trees, monkeypatch
):
    archive, french = train(config, **options), examples / "fr.conllu"
    with monkeypatch.context() as in_torch:
        in_torch.setattr(DependencyParser, "_stages", lambda model: model.network.run)
        parsed = predict(archive, french, "--batch-size", 512)
    assert assert_trees(parsed) == 15
    assert without_trees(parsed) == without_trees(french.read_text("utf-8"))
    assert xling("export", archive, "-o", tmp_path / "model")[0] == 0
    assert xling("parse", "--model", tmp_path / "model", french, "-o", tmp_path / "exported")[0] == 0
    # Without positions, a repeated word ties with itself, and rounding decides.
    if config != "ablations/no_positions":
        assert (tmp_path / "exported").read_text("utf-8") == parsed
        assert options or predict(archive, french) == parsed, "tracing or batch mates changed a tree"


@pytest.mark.parametrize("config", PAPER_MODELS)
def test_each_model_learns(config, train):
    # Muon's steps are smaller than Adam's first ones, and an epoch here is only a few steps.
    epochs = 24 if config == "rnn_stack" else 12
    overrides = {"trainer.num_epochs": epochs, "data_loader.batch_sampler.words": 150}
    overrides["trainer.learning_rate_scheduler.warmup_steps"] = 5
    assert metrics(train(config, overrides, LEXICON="none"))["best_validation_paper_las"] > 55


@pytest.fixture(scope="module")
def sources(tmp_path_factory, examples):
    """A folder of source treebanks, made of the examples."""
    root = tmp_path_factory.mktemp("treebanks")
    for language, name in (("en", "en-train"), ("fr", "fr")):
        (root / f"sources/UD_{language}-Own").mkdir(parents=True)
        (root / f"sources/UD_{language}-Own/{language}_own-ud-train.conllu").symlink_to(
            examples / f"{name}.conllu"
        )
    return root


@pytest.mark.parametrize("config", ["fast_en", "accurate_en", "fast", "accurate"])
def test_each_shipped_recipe_learns(config, train, sources, xling, examples, tmp_path):
    overrides = {"trainer.num_epochs": 22, "data_loader.batch_sampler.words": 300}
    overrides |= {"trainer.learning_rate_scheduler.warmup_steps": 5, "model.examples.relinearize": 0.1}
    if config.startswith("accurate"):
        # The real backbone's updates do not fit the tiny one, and a fallback would do the work.
        overrides |= {
            "model.updates_from": None,
            "model.fallback": None,
            "model.inputs.sentence_word_dropout": 0,
        }
    archive, gold = train(config, overrides, XLING_TREEBANKS=sources), examples / "en-dev.conllu"
    assert xling("export", archive, "-o", tmp_path / "model")[0] == 0
    xling("parse", "--model", tmp_path / "model", gold, "-o", tmp_path / "parsed.conllu")
    assert json.loads(xling("score", gold, tmp_path / "parsed.conllu", "--json")[1])["paper_las"] > 55


def test_a_model_that_has_parsed_follows_new_weights(train, examples):
    def parse(model):
        return model.eval()(sentences)["conllu"]

    sentences = [
        instance["sentences"].metadata for instance in ConlluReader().read(examples / "en-dev.conllu")
    ]
    model, twin = (load_archive(train("fast_en")).model for _ in range(2))
    first = parse(model)
    optimizer = torch.optim.Adam(twin.parameters(), 0.05)
    assert parse(twin) == first
    twin.train()(sentences)["loss"].backward()
    optimizer.step()
    model.load_state_dict(twin.state_dict())
    assert parse(model) == parse(twin) != first


@pytest.mark.parametrize(
    ("config", "overrides", "message"),
    [
        ("fast_en", {"model.fallback": "fast-en"}, "needs a graph model with a lexicon"),
        ("accurate_en", {"model.fallback": "accurate-en"}, "with no lexicon"),
        ("selfatt_stack", {"model.decoder.beam_size": 0}, "beam_size is 0"),
        ("fast_en", {"model.inputs.tag_dropuot": 0.1}, "unknown field `tag_dropuot`"),
        ("fast_en", {"model.decoder.arc_dim": "wide"}, "Expected `int`"),
    ],
)
def test_parts_that_do_not_fit_are_refused(train, config, overrides, message):
    with pytest.raises(ConfigurationError, match=message):
        train(config, overrides)


def test_word_swaps_need_a_subword_table(train):
    with pytest.raises(UsageError, match="of the type subword"):
        train("accurate_en", {"model.word_swaps": 0.5})


def test_the_archive_holds_no_frozen_weights_but_does_hold_tuned_ones(train):
    frozen, updated, tuned = (
        load_archive(train("accurate_en", o)).model for o in (FROZEN, None, WHOLLY_TUNED)
    )
    assert {name.split(".")[0] for name in frozen.state_dict()} == {"network", "fallback", "archive_version"}
    assert {name.split(".")[-2] for name in updated.tuned.state_dict()} == {"up", "down"}
    name = "encoder.layer.0.output.dense.weight"
    assert not torch.equal(
        tuned.tuned.transformer.state_dict()[name], torch.tensor(tuned.tuned.backbone.source.weight(name))
    )


def test_aligned_vectors_are_looked_up_in_a_language_never_seen(
    train, predict, examples, tmp_path, assert_trees
):
    def write_vectors(language, scale):
        name = "en-train" if language == "en" else language
        forms = next(read_conllu(examples / f"{name}.conllu")).column(1).values
        vectors = scale * torch.randn(len(forms), 300, generator=torch.Generator().manual_seed(0))
        rows = [
            " ".join([form, *map(str, vector)]) for form, vector in zip(forms, vectors.tolist(), strict=True)
        ]
        (tmp_path / f"{language}.vec").write_text("\n".join(rows), "utf-8")

    write_vectors("en", 1)
    archive = train("selfatt_graph", LEXICON="aligned", VECTORS=tmp_path / "{lang}.vec")
    write_vectors("fr", 1)
    parsed = predict(archive, examples / "fr.conllu")
    write_vectors("fr", -10)
    assert assert_trees(parsed) == 15
    assert predict(archive, examples / "fr.conllu") != parsed


def test_the_vocabulary_comes_from_the_training_files_alone(train, examples, inputs):
    both = f"{inputs / 'gold.conllu'},{inputs / 'empty_n*.conllu'}"
    archive = train("selfatt_graph", TRAIN_DATA=both, DEV_DATA=examples / "ja.conllu", LEXICON="none")
    labels = {"nsubj", "case", "det", "obl", "punct", "nummod", "obj", "cc", "conj", "orphan"}
    assert set(load_archive(archive).model.description.deprels) == labels


def test_training_resumes(train, tmp_path, monkeypatch):
    steps, original = [], Learner.loss

    def fail_once(model, sentences):
        steps.append(len(sentences))
        if len(steps) == 2:
            raise RuntimeError("power cut")
        return original(model, sentences)

    monkeypatch.setattr(Learner, "loss", fail_once)
    options = {"folder": tmp_path / "run", "overrides": {"data_loader.batch_sampler.words": 5000}}
    with pytest.raises(RuntimeError, match="power cut"):
        train("fast_en", **options)
    assert train("fast_en", **options, flags=["--recover"]).exists()
    assert steps == [60, 60, 60], "each epoch is one batch, and only the second is done again"


def test_two_processes_train_together(allennlp, project, examples, tmp_path):
    overrides = {"distributed": {"cuda_devices": [-1, -1]}, "trainer.num_epochs": 2}
    overrides["data_loader.batch_sampler.words"] = 60
    command = [
        sys.executable,
        "-m",
        "allennlp",
        "train",
        project / "training_configs/fast_en.jsonnet",
        "-s",
        tmp_path,
    ]
    command += ["--include-package", "xling_parser", "-o", json.dumps(overrides)]
    subprocess.run(
        command, check=True, capture_output=True, env=os.environ | {"TRAIN_DATA": "", "DEV_DATA": ""}
    )
    alone = tmp_path / "alone.json"
    allennlp("evaluate", tmp_path / "model.tar.gz", examples / "en-dev.conllu", "--output-file", alone)
    together = metrics(tmp_path / "model.tar.gz")["best_validation_paper_las"]
    assert together == pytest.approx(json.loads(alone.read_text())["paper_las"])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cycle", "line 14: .*'loop'.*cycle"),
        ("head_out_of_range", "line 1: .*head 9"),
        ("clean", "line 5: HEAD is blank"),
        ("empty", "no sentences"),
    ],
)
def test_training_data_must_hold_trees(inputs, name, message):
    with pytest.raises(InputError, match=f"{name}.conllu.*{message}"):
        list(ConlluReader(for_training=True).read(inputs / f"{name}.conllu"))


@pytest.mark.parametrize("words", [2, 40])
def test_batches_hold_every_sentence_once_within_the_budget(examples, words):
    instances, sampler = list(ConlluReader().read(examples / "en-train.conllu")), WordCountSampler(words)
    batches = list(sampler.get_batch_indices(instances))
    assert sorted(sum(batches, [])) == list(range(len(instances)))
    assert len(batches) == sampler.get_num_batches(instances)
    for batch in batches:
        assert (
            len(batch) == 1
            or 0 < len(batch) * max(len(instances[i]["sentences"]) + 1 for i in batch) <= words
        )


def test_the_encoder_works_in_any_allennlp_model():
    from allennlp.data import Vocabulary
    from allennlp.models import SimpleTagger

    vocab = Vocabulary(tokens_to_add={"tokens": ["a"], "labels": ["X", "Y"]})
    encoder = {
        "input_dim": 4,
        "layers": 1,
        "heads": 2,
        "head_dim": 3,
        "feedforward_dim": 5,
        "positions": "absolute",
    }
    embedder = {"token_embedders": {"tokens": {"type": "embedding", "embedding_dim": 4}}}
    params = {"text_field_embedder": embedder, "encoder": {"type": "xling_self_attention", **encoder}}
    tagger = SimpleTagger.from_params(Params(params), vocab=vocab)
    assert isinstance(tagger.encoder, Seq2SeqEncoder)
    assert tagger({"tokens": {"tokens": torch.tensor([[2, 2, 0]])}})["logits"].shape == (1, 3, 2)


def test_the_oracle_rebuilds_every_english_tree(treebanks):
    from xling_parser.runtime.words import BatchSize, Words

    count = 0
    for path in treebanks.glob("ud-2.2/UD_English-EWT/*.xz"):
        for block in read_conllu(path):
            for batch in Words(block.upos, block.offsets).batches(
                torch.arange(len(block)).numpy(), BatchSize(4000)
            ):
                heads = batch.pad(block.heads, 0)
                for gold, length, pointers in zip(
                    heads, batch.lengths, oracle(heads, batch.lengths).pointers, strict=True
                ):
                    stack, built = [0], [0] * len(gold)
                    for pointer in pointers[: 2 * length + 1].tolist():
                        if pointer == stack[-1]:
                            stack.pop()
                        else:
                            built[pointer] = stack[-1]
                            stack.append(pointer)
                    assert not stack and built == gold.tolist()
                    count += 1
    assert count == 12543 + 2002 + 2077


@pytest.mark.usefixtures("accurate")
def test_a_config_goes_on_from_a_shipped_model(train, predict, xling, examples, tmp_path):
    turkish = examples / "tr.conllu"
    archive = train("continued", {"trainer.num_epochs": 20}, TRAIN_DATA=turkish, DEV_DATA=turkish)
    assert metrics(archive)["best_validation_paper_las"] > 95
    assert xling("export", archive, "-o", tmp_path / "model")[0] == 0
    assert xling("parse", "--model", tmp_path / "model", turkish)[1] == predict(archive, turkish)
