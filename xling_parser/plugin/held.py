"""A model that a config names, kept in the archive so that the name's weights may change."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch

from xling_parser.runtime.storage import read_model, unpack_model
from xling_parser.runtime.stored import StoredModel


class HeldModel(torch.nn.Module):
    """The name is looked up only if no state has been loaded by the time that the model is needed."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self._stored: StoredModel | None = None

    @property
    def stored(self) -> StoredModel:
        if self._stored is None:
            self._stored = read_model(self.name)
        return self._stored

    def get_extra_state(self) -> torch.Tensor:
        return packed(self.stored)

    def set_extra_state(self, state: torch.Tensor) -> None:
        files = safetensors.numpy.load(state.cpu().numpy().tobytes())
        self._stored = unpack_model(lambda name: files[name].tobytes(), Path("the archive", self.name))


def packed(stored: StoredModel) -> torch.Tensor:
    """The model's own files as one tensor of bytes, which is all that an archive may safely hold."""
    files = replace(stored, fallback=None).own_files()
    data = safetensors.numpy.save({name: np.frombuffer(data, np.uint8) for name, data in files.items()})
    return torch.frombuffer(bytearray(data), dtype=torch.uint8)
