"""Making the lexicon that some settings describe."""

from collections.abc import Mapping
from weakref import WeakValueDictionary

import numpy as np
from msgspec.structs import asdict

from xling_parser.compute import Compute
from xling_parser.lexicon.aligned import AlignedVectors
from xling_parser.lexicon.backbone import Backbone, updates_digest
from xling_parser.lexicon.base import AlignedSettings, Lexicon, LexiconSettings, SubwordSettings
from xling_parser.lexicon.subword import SubwordTable

# Models with the same backbone, such as `accurate` and those adapted from it, share the open one.
_BACKBONES: WeakValueDictionary[object, Backbone] = WeakValueDictionary()


def create_lexicon(
    settings: LexiconSettings, compute: Compute, updates: Mapping[str, np.ndarray] | None = None
) -> Lexicon:
    """`updates` are the low-rank updates of a backbone."""
    if isinstance(settings, AlignedSettings):
        return AlignedVectors(compute=compute, **asdict(settings))
    if isinstance(settings, SubwordSettings):
        return SubwordTable(compute=compute, **asdict(settings))
    key = settings, compute, updates_digest(updates or {})
    return _BACKBONES.setdefault(key, Backbone(compute=compute, updates=updates, **asdict(settings)))
