"""From a batch's tags, word vectors and other inputs to the encoder's input."""

from typing import NamedTuple

import torch
from torch import nn

from xling_parser.nn.dropout import choose_words, drop_features
from xling_parser.nn.settings import InputSettings, NetworkInputs
from xling_parser.treebank.tags import NO_TAG, ROOT_TAG


class InputSizes(NamedTuple):
    """The width of each of `NetworkInputs`; 0 for what is not read."""

    vectors: int = 0
    profile: int = 0
    feats: int = 0
    cues: int = 0
    spellings: int = 0


class WordInputs(nn.Module):
    """A tag's embedding with the word's vector, plus a linear map of each further input."""

    def __init__(self, sizes: InputSizes, settings: InputSettings) -> None:
        super().__init__()
        self.settings = settings
        self.tags = nn.Embedding(ROOT_TAG + 1, settings.tag_dim)
        word_dim = settings.tag_dim if settings.add else settings.word_dim
        self.words: nn.Module = nn.Identity()
        if sizes.vectors and word_dim:
            self.words = nn.Linear(sizes.vectors, word_dim, bias=False)
        self.output_dim = settings.tag_dim
        if sizes.vectors and not settings.add:
            self.output_dim += word_dim or sizes.vectors
        self.profile = self._map(sizes.profile)
        self.feats = self._map(sizes.feats)
        self.cues = self._map(sizes.cues)
        self.spellings = self._map(sizes.spellings)

    def _map(self, size: int) -> nn.Linear | None:
        return nn.Linear(size, self.output_dim, bias=False) if size else None

    def forward(self, inputs: NetworkInputs) -> torch.Tensor:
        """Shape: (batch, position, output_dim)"""
        # Shape: (batch, position)
        lacks_vector = is_root = inputs.upos == ROOT_TAG
        if self.training:
            inputs, is_untagged, is_dropped = self._drop_inputs(inputs)
            lacks_vector = is_root | is_dropped
        hidden: torch.Tensor = self.tags(inputs.upos)
        if torch.is_autocast_enabled("cpu"):
            # Sums of mixed types would take as long as all the products.
            hidden = hidden.bfloat16()
        if inputs.vectors is not None:
            words = self.words(inputs.vectors)
            if self.training and self.settings.sentence_word_noise:
                words = self._confuse(words, ~is_untagged)
            words = words.masked_fill(lacks_vector.unsqueeze(2), 0)
            hidden = hidden + words if self.settings.add else torch.cat([words, hidden], 2)
        if self.profile is not None:
            hidden = hidden + self.profile(inputs.profile).unsqueeze(1)
        maps = (self.feats, inputs.feats), (self.cues, inputs.cues), (self.spellings, inputs.spellings)
        for linear, values in maps:
            if linear is not None:
                hidden = hidden + linear(values.float()).masked_fill(is_root.unsqueeze(2), 0)
        return hidden

    def _drop_inputs(self, inputs: NetworkInputs) -> tuple[NetworkInputs, torch.Tensor, torch.Tensor]:
        """
        The inputs with parts hidden, the sentences that lost their tags, and the words to lose their vector.

        A sentence loses its tags or its vectors, never both.
        """
        rates, upos = self.settings, inputs.upos
        is_untagged = choose_words(upos, 0, rates.sentence_tag_dropout)
        is_hidden = is_untagged | choose_words(upos, rates.tag_dropout)
        if rates.partly_tagged:
            is_hidden &= ~(choose_words(upos, 0, rates.partly_tagged) & choose_words(upos, 0.5))
        inputs = inputs._replace(upos=upos.masked_fill(is_hidden & (upos != ROOT_TAG), NO_TAG))
        is_wordless = choose_words(upos, 0, rates.sentence_word_dropout) & ~is_untagged
        is_dropped = is_wordless | choose_words(upos, rates.word_dropout)
        if inputs.vectors is not None:
            inputs = inputs._replace(vectors=drop_features(rates.vector_dropout, inputs.vectors)[0])
        if inputs.feats is not None:
            inputs = inputs._replace(feats=inputs.feats * self._kept_feats(inputs))
        if inputs.cues is not None:
            has_cues = ~choose_words(upos, 0, rates.sentence_cue_dropout)
            inputs = inputs._replace(cues=inputs.cues * has_cues.unsqueeze(2))
        return inputs, is_untagged[:, 0], is_dropped

    def _kept_feats(self, inputs: NetworkInputs) -> torch.Tensor:
        """A text may lack a feature, some words' features or all of them. Untagged words seldom have any."""
        rate, sentence_rate = self.settings.feats_dropout, self.settings.sentence_feats_dropout
        is_bare = choose_words(inputs.upos, rate / 2, sentence_rate) | (inputs.upos == NO_TAG)
        return ~is_bare.unsqueeze(2) & (torch.rand_like(inputs.feats[:, :1], dtype=torch.float32) >= rate)

    def _confuse(self, words: torch.Tensor, is_tagged: torch.Tensor) -> torch.Tensor:
        """Blend some tagged sentences' vectors with other words', as an unknown language's mean little."""
        draws = torch.rand(2, words.size(0), 1, 1, device=words.device)
        is_confused = (draws[0] < self.settings.sentence_word_noise) * is_tagged.view(-1, 1, 1)
        share = is_confused * (0.4 + 0.6 * draws[1])
        others = words.detach().flatten(0, 1)[torch.randperm(words.size(0) * words.size(1))].view_as(words)
        return words * (1 - share).sqrt().to(words.dtype) + others * share.sqrt().to(words.dtype)
