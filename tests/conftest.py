import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def project():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def inputs(project):
    """The folder of awkward files; its README gives the right result for each."""
    return project / "tests" / "inputs"


@pytest.fixture(scope="session")
def treebanks():
    """The folder that XLING_TREEBANKS names, which holds ud-2.2/ and others in the layout of a UD release."""
    if not os.environ.get("XLING_TREEBANKS"):
        pytest.skip("XLING_TREEBANKS is not set")
    return Path(os.environ["XLING_TREEBANKS"])


@pytest.fixture(scope="session", autouse=True)
def _session_cache(tmp_path_factory):
    """Tests leave nothing in the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XLING_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XLING_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def xling(capfdbinary):
    """Run the `xling` command in this process, and return its status, output and messages."""
    from xling_parser.cli.main import main

    def run(*arguments):
        capfdbinary.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        output, messages = capfdbinary.readouterr()
        return status, output.decode(), messages.decode()

    return run


@pytest.fixture(scope="session")
def examples(project):
    return project / "examples"


@pytest.fixture(scope="session")
def assert_trees():
    """Checks CoNLL-U text without the project's reader: one root a sentence, labelled root, and no cycle."""

    def check(text):
        sentences = [[line.split("\t") for line in part.split("\n")] for part in text.split("\n\n") if part]
        for rows in sentences:
            words = [row for row in rows if row[0].isdecimal()]
            heads = [0] + [int(row[6]) for row in words]
            assert [row[7] for row in words if row[6] == "0"] == ["root"]
            assert [row[7] for row in words].count("root") == 1
            assert all(row[7] != "_" for row in words)
            for _ in range(len(heads).bit_length()):
                heads = [heads[head] for head in heads]
            assert not any(heads)
        return len(sentences)

    return check


@pytest.fixture(scope="session")
def without_trees():
    """CoNLL-U text with HEAD and DEPREL blank."""

    def strip(text):
        rows = [line.split("\t") for line in text.split("\n")]
        return "\n".join(
            "\t".join(row[:6] + ["_", "_"] + row[8:] if row[0].isdecimal() else row) for row in rows
        )

    return strip


@pytest.fixture(scope="session")
def tiny_backbones(tmp_path_factory):
    """Folders with a random three-layer BERT and RoBERTa of width 32, whose pieces are letters."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *letters, *(f"##{letter}" for letter in letters)]
    tokenizer = Tokenizer(
        models.WordPiece({piece: index for index, piece in enumerate(pieces)}, unk_token="<unk>")
    )
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.Whitespace()
    tokenizer.add_special_tokens(pieces[:4])
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    folders = {}
    for kind in ("bert", "xlm-roberta"):
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=len(pieces), hidden_size=32, num_hidden_layers=3, num_attention_heads=4,
            intermediate_size=48, max_position_embeddings=40, pad_token_id=1, initializer_range=0.15,
        )  # fmt: skip
        folders[kind] = tmp_path_factory.mktemp(kind)
        transformers.AutoModel.from_config(config).save_pretrained(folders[kind])
        tokenizer.save(str(folders[kind] / "tokenizer.json"))
    return folders


@pytest.fixture(scope="session")
def accurate():
    """The parser `accurate`, once its backbone is at hand."""
    import xling_parser

    parser = xling_parser.load("accurate", threads=1)
    try:
        parser.parse([["a"]])
    except xling_parser.InputError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip("the backbone cannot be downloaded")
    return parser
