import re

import numpy as np
import pytest

from xling_parser.morphology.building import SHIPPED_FIELDS, build_languages
from xling_parser.morphology.model import Morphology
from xling_parser.morphology.shipped import FOLDER, SUFFIX, shipped_morphology
from xling_parser.treebank.conllu import conllu_from_string, read_conllu
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.tags import Field

GERMAN = """\
1	Die	_	DET	_	_	2	det	_	_
2	Kinder	_	NOUN	_	_	7	nsubj	_	_
3	wurden	_	AUX	_	_	7	aux	_	_
4	mit	_	ADP	_	_	6	case	_	_
5	dem	_	DET	_	_	6	det	_	_
6	Boot	_	NOUN	_	_	7	obl	_	_
7	geholt	_	VERB	_	_	0	root	_	_
"""


def test_a_source_language_gets_its_columns():
    (block,) = conllu_from_string(GERMAN)
    guesses = shipped_morphology("de").predict(block, SHIPPED_FIELDS, None)
    assert guesses[Field.LEMMA].to_list() == ["der", "Kind", "werden", "mit", "der", "Boot", "holen"]
    assert guesses[Field.FEATS].to_list()[1] == "Case=Nom|Gender=Neut|Number=Plur"
    assert "Case=Dat" in guesses[Field.FEATS].to_list()[5]
    assert guesses[Field.DEPREL].to_list()[1:3] == ["nsubj:pass", "aux:pass"]


@pytest.mark.parametrize("code", ["", "hu", "../languages/de"])
def test_other_codes_get_nothing(code):
    assert shipped_morphology(code) is None


def test_the_docs_say_which_columns_each_file_writes(project):
    rows = re.findall(
        r"^\| ([a-z]{2,3}) \| \S+ \|(.*)\|$", (project / "docs/columns.md").read_text("utf-8"), re.M
    )
    assert {code for code, _ in rows} == {path.stem for path in FOLDER.glob(f"*{SUFFIX}")}
    for code, cells in rows:
        listed = {field for field, cell in zip(SHIPPED_FIELDS, cells.split("|"), strict=True) if cell.strip()}
        assert shipped_morphology(code).fields == listed, code


@pytest.mark.parametrize(("code", "pattern"), [("fi", "Finnish-TDT/*-test"), ("en", "English-EWT/*-test")])
def test_real_sentences_stay_valid(treebanks, validator_errors, code, pattern):
    gold = next(read_conllu(next(treebanks.glob(f"ud-2.16/UD_{pattern}.conllu*")))).part(0, 150)
    guesses = shipped_morphology(code).predict(gold, SHIPPED_FIELDS, None)
    assert validator_errors(gold.with_columns(guesses)) <= validator_errors(gold)


def test_a_language_is_built_from_its_training_files_alone(invented, accuracy, tmp_path):
    def spoil(number, cells):
        cells[Field.LEMMA] = "test"

    folder = tmp_path / "sources" / "UD_Invented-A"
    folder.mkdir(parents=True)
    (folder / "qa_a-ud-dev.conllu").write_bytes(invented(60).text.tobytes())
    (folder / "qa_a-ud-test.conllu").write_bytes(invented(90, 9, spoil).text.tobytes())
    build_languages(tmp_path, lambda block: np.zeros((block.word_count, 8), np.float16), tmp_path)
    built = Morphology.from_bytes((tmp_path / f"qa{SUFFIX}").read_bytes())
    assert built.fields == set(SHIPPED_FIELDS)
    assert accuracy(built, invented(90, 9), Field.LEMMA) > 0.98
    with pytest.raises(UsageError, match="no source treebank for zz"):
        build_languages(tmp_path, None, tmp_path, ["zz"])
