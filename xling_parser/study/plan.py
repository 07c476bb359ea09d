"""A study file, and the grid of cells that it stands for. `docs/study.md` describes each field."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from xling_parser.study import published
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import read_pieces

# A name becomes part of file names.
Name = Annotated[str, Meta(pattern=r"^[A-Za-z][\w-]*\Z")]
# NumPy takes no other seeds.
Seeds = Annotated[list[Annotated[int, Meta(ge=0, lt=2**32)]], Meta(min_length=1)]
_UNSET_VARIABLES = {"SIZE": "", "LEXICON": "", "VECTORS": ""}


class _Fields(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """An object in a study file."""


class Collection(_Fields, frozen=True):
    """Treebank folders by language, looked for in `folders`. With no `languages`, all that are there."""

    folders: list[str] = field(default_factory=lambda: ["."])
    substitutes: list[str] = []
    given_languages: dict[str, list[str]] | Literal["paper"] = field(default={}, name="languages")

    @cached_property
    def languages(self) -> dict[str, list[str]]:
        return published.treebanks() if self.given_languages == "paper" else self.given_languages


class Model(_Fields, frozen=True):
    """A row of the grid. `load_study` fills in what the file leaves to the study."""

    name: Name
    config: str
    label: str = ""
    environment: dict[str, str] = {}
    overrides: dict[str, Any] = {}
    seeds: Seeds = []
    wants_tag_only_model: bool = field(default=True, name="twin")
    tag_only_overrides: dict[str, Any] | None = field(default=None, name="twin_overrides")
    baseline: str = ""
    stands_for: str = ""

    def evaluate(self, train: str, dev: str, **variables: str) -> dict[str, Any]:
        """The AllenNLP config. The shell's variables are not read, so that a study means one thing."""
        snippet = f"std.mergePatch(import {json.dumps(self.config)}, {json.dumps(self.overrides)})"
        variables = _UNSET_VARIABLES | self.environment | variables | {"TRAIN_DATA": train, "DEV_DATA": dev}
        return dict(_jsonnet(self.config, snippet, variables))

    @cached_property
    def fingerprint(self) -> str:
        """Of the evaluated config, without the places of files, which differ between machines."""
        config = self.evaluate("train", "dev", VECTORS=Path(self.environment.get("VECTORS", "")).name)
        return hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()[:16]


class Kind(Enum):
    MAIN = auto()
    # The model without word vectors, scored on the languages whose vectors are not trusted.
    TAG_ONLY = auto()
    TRANSFER = auto()


@dataclass(frozen=True)
class Cell:
    """One model trained with one seed."""

    kind: Kind
    model: Model
    source: str
    seed: int

    @property
    def name(self) -> str:
        infix = {Kind.MAIN: "", Kind.TAG_ONLY: ".tags", Kind.TRANSFER: f".from-{self.source}"}[self.kind]
        return f"{self.model.name}{infix}.{self.seed}"


class Study(_Fields, frozen=True):
    models: Annotated[list[Model], Meta(min_length=1)]
    title: str = "Cross-lingual transfer and word order"
    source: str = published.SOURCE
    seeds: Seeds = field(default_factory=lambda: [1])
    environment: dict[str, str] = {}
    treebanks: Collection = Collection()
    tag_only_languages: list[str] = field(default=[], name="tag_only")
    tag_only_overrides: dict[str, Any] = field(default={}, name="twin_overrides")
    transfer_model: Model | None = None
    transfer_treebanks: Collection = Collection()

    @cached_property
    def tag_only_models(self) -> dict[str, Model]:
        """By name, for each model that wants one and reads more than tags."""
        models = {}
        for model in self.models if self.tag_only_languages else []:
            tag_only = replace(model, environment=model.environment | {"LEXICON": "none"})
            if model.wants_tag_only_model and tag_only.fingerprint != model.fingerprint:
                patch = (
                    f"std.mergePatch({json.dumps(model.overrides)}, {json.dumps(model.tag_only_overrides)})"
                )
                models[model.name] = replace(tag_only, overrides=_jsonnet(model.config, patch, {}))
        return models

    @cached_property
    def paper_models(self) -> dict[str, Model]:
        """The row that stands for each of the paper's four models, where the study has one."""
        rows = {model.name: model for model in self.models if not model.stands_for}
        rows |= {model.stands_for: model for model in self.models if model.stands_for}
        return {name: rows[name] for name in published.FOUR_MODELS if name in rows}

    @cached_property
    def principal_models(self) -> dict[str, Model]:
        """Those that the analyses are about: the paper's four if all are there, or else the first four."""
        if len(self.paper_models) == len(published.FOUR_MODELS):
            return self.paper_models
        return {model.name: model for model in self.models[:4]}

    @cached_property
    def labels(self) -> list[str]:
        """Every model's, the principal ones first. Figures give out their colours in this order."""
        return list(dict.fromkeys(model.label for model in [*self.principal_models.values(), *self.models]))

    @cached_property
    def cells(self) -> list[Cell]:
        """Seed by seed, so that a grid that is cut short has every model."""
        rows = [(Kind.MAIN, model, self.source) for model in self.models]
        rows += [(Kind.TAG_ONLY, model, self.source) for model in self.tag_only_models.values()]
        if self.transfer_model:
            rows += [(Kind.TRANSFER, self.transfer_model, code) for code in self.transfer_treebanks.languages]
        cells = [Cell(kind, model, source, seed) for kind, model, source in rows for seed in model.seeds]
        return sorted(cells, key=lambda cell: cell.model.seeds.index(cell.seed))

    def select(self, patterns: Sequence[str]) -> list[Cell]:
        """The cells with these numbers, names or shell patterns, in the order given; by default all."""
        chosen: dict[str, Cell] = {}
        for pattern in patterns or ["*"]:
            matches = {
                cell.name: cell
                for number, cell in enumerate(self.cells, 1)
                if pattern == str(number) or fnmatchcase(cell.name, pattern)
            }
            if not matches:
                advice = f"`xling study list` shows cells 1 to {len(self.cells)}"
                raise UsageError(f"no cell has the number or name {pattern!r}; {advice}")
            chosen |= matches
        return list(chosen.values())


def load_study(path: Path) -> Study:
    fields = _jsonnet(path.resolve(), b"".join(read_pieces(path)).decode(), {})
    try:
        study = _with_defaults(msgspec.convert(fields, Study), path.resolve().parent)
        _check_references(study)
    except msgspec.ValidationError as error:
        raise InputError(path, None, f"this is not a valid study: {error}") from None
    return study


def _with_defaults(study: Study, folder: Path) -> Study:
    def completed(model: Model) -> Model:
        own_overrides = model.tag_only_overrides
        return replace(
            model,
            config=str(folder / model.config),
            label=model.label or published.LABELS.get(model.name, model.name),
            environment=study.environment | model.environment,
            seeds=model.seeds or study.seeds,
            tag_only_overrides=study.tag_only_overrides if own_overrides is None else own_overrides,
        )

    return replace(
        study,
        models=[completed(model) for model in study.models],
        transfer_model=study.transfer_model and completed(study.transfer_model),
    )


def _check_references(study: Study) -> None:
    """What no single field's type can say."""
    names, labels = {model.name for model in study.models}, {model.label for model in study.models}
    if not len(study.models) == len(names) == len(labels):
        raise msgspec.ValidationError("the models need different names and labels")
    for model in filter(None, [*study.models, study.transfer_model]):
        if len(set(model.seeds)) < len(model.seeds):
            raise msgspec.ValidationError(f"the seeds of {model.name} must be all different")
        if model.baseline and model.baseline not in names:
            raise msgspec.ValidationError(f"the baseline {model.baseline!r} is not among the models")
    roles = [model.stands_for for model in study.models if model.stands_for]
    if len(set(roles) & set(published.FOUR_MODELS)) < len(roles):
        choices = ", ".join(published.FOUR_MODELS)
        raise msgspec.ValidationError(f"`stands_for` takes one of {choices}, each for one model at most")
    if study.transfer_model and not study.transfer_treebanks.languages:
        raise msgspec.ValidationError("`transfer_model` needs `transfer_treebanks` with `languages`")


def _jsonnet(path: Path | str, text: str, variables: dict[str, str]) -> Any:
    """Evaluate `text` as if it stood in a file beside `path`."""
    from _jsonnet import evaluate_snippet

    try:
        return json.loads(evaluate_snippet(str(path), text, ext_vars=variables))
    # A ValueError is for a null character.
    except (RuntimeError, ValueError) as error:
        raise InputError(path, None, str(error).strip()) from None
