"""A study file, and the grid of cells that it stands for. `docs/study.md` describes each field."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from xling_parser.study import published
from xling_parser.treebank.errors import InputError

Record = TypeVar("Record")
_UNSET = {"SIZE": "", "LEXICON": "", "VECTORS": ""}


@dataclass(frozen=True)
class Collection:
    """Treebank folders by language, looked for in `folders`. With no `languages`, all that are there."""

    folders: list[str] = field(default_factory=lambda: ["."])
    substitutes: list[str] = field(default_factory=list)
    languages: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Model:
    name: str
    config: str
    label: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    overrides: dict[str, Any] = field(default_factory=dict)
    seeds: list[int] = field(default_factory=lambda: [1])
    twin: bool = True
    twin_overrides: dict[str, Any] = field(default_factory=dict)
    baseline: str = ""

    def evaluate(self, train: str, dev: str, **variables: str) -> dict[str, Any]:
        """The AllenNLP config. The shell's variables are not read, so that a study means one thing."""
        snippet = f"std.mergePatch(import {json.dumps(self.config)}, {json.dumps(self.overrides)})"
        variables = _UNSET | self.environment | variables | {"TRAIN_DATA": train, "DEV_DATA": dev}
        return dict(_jsonnet(self.config, snippet, variables))

    @cached_property
    def fingerprint(self) -> str:
        """Of the evaluated config, without the places of files, which differ between machines."""
        config = self.evaluate("train", "dev", VECTORS=Path(self.environment.get("VECTORS", "")).name)
        return hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Cell:
    """One model trained with one seed. `kind` is `main`, `twin` (tags only) or `transfer`."""

    kind: str
    model: Model
    source: str
    seed: int

    @property
    def name(self) -> str:
        infix = {"main": "", "twin": ".tags", "transfer": f".from-{self.source}"}[self.kind]
        return f"{self.model.name}{infix}.{self.seed}"


@dataclass(frozen=True)
class Study:
    models: list[Model]
    title: str = "Cross-lingual transfer and word order"
    source: str = published.SOURCE
    treebanks: Collection = Collection()
    tag_only: list[str] = field(default_factory=list)
    transfer_model: Model | None = None
    transfer_treebanks: Collection = Collection()

    @cached_property
    def twins(self) -> dict[str, Model]:
        """The tag-only twin of each model that wants one and reads more than tags."""
        twins = {}
        for model in self.models:
            twin = replace(model, environment=model.environment | {"LEXICON": "none"})
            if self.tag_only and model.twin and twin.fingerprint != model.fingerprint:
                patches = f"std.mergePatch({json.dumps(model.overrides)}, {json.dumps(model.twin_overrides)})"
                twins[model.name] = replace(twin, overrides=_jsonnet(model.config, patches, {}))
        return twins

    @cached_property
    def cells(self) -> list[Cell]:
        """Seed by seed, so that a grid that is cut short has every model."""
        rows = [("main", model, self.source) for model in self.models]
        rows += [("twin", model, self.source) for model in self.twins.values()]
        if self.transfer_model:
            rows += [("transfer", self.transfer_model, code) for code in self.transfer_treebanks.languages]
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
                raise ValueError(f"no cell has the number or name {pattern!r}; {advice}")
            chosen |= matches
        return list(chosen.values())


def load_study(path: Path) -> Study:
    path.stat()
    fields = _jsonnet(path, f"import {json.dumps(str(path.resolve()))}", {})
    try:
        return _read_study(fields, path.resolve().parent)
    except (TypeError, AttributeError) as error:
        raise InputError(path, None, f"this is not a valid study: {error}") from None


def _read_study(fields: dict[str, Any], folder: Path) -> Study:
    defaults = {"seeds": fields.pop("seeds", [1]), "twin_overrides": fields.pop("twin_overrides", {})}
    environment = fields.pop("environment", {})

    def read_model(entry: dict[str, Any]) -> Model:
        model = _record(Model, defaults | entry)
        if not re.fullmatch(r"[A-Za-z][\w-]*", model.name):
            raise TypeError(f"the model name {model.name!r} is not a letter and then letters, digits, _ or -")
        if not model.seeds or len(set(model.seeds)) < len(model.seeds):
            raise TypeError(f"{model.name} needs one or more seeds, all different")
        return replace(
            model,
            config=str(folder / model.config),
            label=model.label or published.LABELS.get(model.name, model.name),
            environment=environment | model.environment,
        )

    fields["models"] = [read_model(entry) for entry in fields.get("models", [])]
    if fields.get("transfer_model") is not None:
        fields["transfer_model"] = read_model(fields["transfer_model"])
    for key in fields.keys() & {"treebanks", "transfer_treebanks"}:
        if fields[key].get("languages") == "paper":
            fields[key]["languages"] = published.treebanks()
        fields[key] = _record(Collection, fields[key])
    study = _record(Study, fields)
    names = [model.name for model in study.models]
    if not 0 < len(names) == len(set(names)) == len({model.label for model in study.models}):
        raise TypeError("`models` needs one or more models, with different names and labels")
    if unknown := {model.baseline for model in study.models} - {"", *names}:
        raise TypeError(f"the baseline {min(unknown)!r} is not among the models")
    if study.transfer_model and not study.transfer_treebanks.languages:
        raise TypeError("`transfer_model` needs `transfer_treebanks` with `languages`")
    return study


def _record(kind: type[Record], fields: dict[str, Any]) -> Record:
    hints = get_type_hints(kind)
    for key, value in fields.items():
        if key not in hints:
            raise TypeError(f"a {kind.__name__.lower()} has no field {key!r}")
        if not _has_type(value, hints[key]):
            expected = hints[key] if get_args(hints[key]) else hints[key].__name__
            raise TypeError(f"{key!r} is {value!r}; expected {expected}")
    return kind(**fields)


def _has_type(value: Any, hint: Any) -> bool:
    container = get_origin(hint)
    if container not in (list, dict):
        return hint is Any or isinstance(value, hint)
    return isinstance(value, container) and all(
        _has_type(item, get_args(hint)[-1]) for item in (value.values() if container is dict else value)
    )


def _jsonnet(path: Path | str, snippet: str, variables: dict[str, str]) -> Any:
    from _jsonnet import evaluate_snippet

    try:
        return json.loads(evaluate_snippet("study", snippet, ext_vars=variables))
    except RuntimeError as error:
        raise InputError(path, None, str(error).strip()) from None
