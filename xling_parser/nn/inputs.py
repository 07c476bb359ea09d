"""From tags, morphological features, word vectors and a word-order profile to the encoder's input."""

import torch
from torch import nn

from xling_parser.nn.dropout import choose_words, drop_features
from xling_parser.treebank.tags import NO_TAG, ROOT_TAG


class WordInputs(nn.Module):
    """
    A tag embedding joined to a word vector, plus linear maps of the word's flags and the sentence's profile.

    `vector_dim`, `profile_dim` and `flag_count` are 0 for what is not read. The vector is projected to
    `word_dim` features if that is given; with `add`, it is added to the tag's embedding, not joined.
    The `sentence_` rates take the tags or the vectors from a whole sentence, never both.
    """

    def __init__(
        self,
        vector_dim: int,
        profile_dim: int,
        flag_count: int,
        *,
        tag_dim: int,
        word_dim: int | None = None,
        add: bool = False,
        tag_dropout: float = 0.0,
        word_dropout: float = 0.0,
        feature_dropout: float = 0.0,
        sentence_tag_dropout: float = 0.0,
        sentence_word_dropout: float = 0.0,
        sentence_word_noise: float = 0.0,
        flag_dropout: float = 0.0,
        sentence_flag_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.add, self.feature_dropout = add, feature_dropout
        self.tag_dropout, self.sentence_tag_dropout = tag_dropout, sentence_tag_dropout
        self.word_dropout, self.sentence_word_dropout = word_dropout, sentence_word_dropout
        self.sentence_word_noise = sentence_word_noise
        self.flag_dropout, self.sentence_flag_dropout = flag_dropout, sentence_flag_dropout
        self.reads_vectors = bool(vector_dim)
        self.tags = nn.Embedding(ROOT_TAG + 1, tag_dim)
        word_dim = tag_dim if add else word_dim
        self.words = nn.Linear(vector_dim, word_dim, bias=False) if vector_dim and word_dim else nn.Identity()
        self.output_dim = tag_dim + (0 if add or not vector_dim else word_dim or vector_dim)
        self.profile = nn.Linear(profile_dim, self.output_dim, bias=False) if profile_dim else None
        self.flags = nn.Linear(flag_count, self.output_dim, bias=False) if flag_count else None

    def forward(self, upos: torch.Tensor, *extras: torch.Tensor) -> torch.Tensor:
        """
        `upos` has the shape (batch, position). `extras` are those of these that the model reads:
        vectors (batch, position, vector_dim), profiles (batch, profile_dim), flags (batch, position, flag).
        """
        given = iter(extras)
        is_root = upos == ROOT_TAG
        lacks_vector = is_root
        if self.training:
            lacks_tags = choose_words(upos, 0, self.sentence_tag_dropout)
            upos = upos.masked_fill((lacks_tags | choose_words(upos, self.tag_dropout)) & ~is_root, NO_TAG)
            lacks_vectors = choose_words(upos, 0, self.sentence_word_dropout) & ~lacks_tags
            lacks_vector = is_root | lacks_vectors | choose_words(upos, self.word_dropout)
        inputs: torch.Tensor = self.tags(upos)
        if self.reads_vectors:
            vectors = next(given)
            if self.training:
                (vectors,) = drop_features(self.feature_dropout, vectors)
            words = self.words(vectors)
            if self.training and self.sentence_word_noise:
                words = self._confuse(words, ~lacks_tags[:, 0])
            words = words.masked_fill(lacks_vector.unsqueeze(2), 0)
            inputs = inputs + words if self.add else torch.cat([words, inputs], 2)
        if self.profile is not None:
            inputs = inputs + self.profile(next(given)).unsqueeze(1)
        if self.flags is not None:
            flags = next(given).float()
            if self.training:
                flags = flags * self._kept_flags(flags, upos)
            inputs = inputs + self.flags(flags).masked_fill(is_root.unsqueeze(2), 0)
        return inputs

    def _kept_flags(self, flags: torch.Tensor, upos: torch.Tensor) -> torch.Tensor:
        """A text may lack a feature, some words' features or all of them. Untagged words seldom have any."""
        is_bare = choose_words(upos, self.flag_dropout / 2, self.sentence_flag_dropout) | (upos == NO_TAG)
        return ~is_bare.unsqueeze(2) & (torch.rand_like(flags[:, :1]) >= self.flag_dropout)

    def _confuse(self, words: torch.Tensor, is_tagged: torch.Tensor) -> torch.Tensor:
        """Blend some tagged sentences' vectors with other words', as an unknown language's mean little."""
        draws = torch.rand(2, words.size(0), 1, 1, device=words.device)
        share = (draws[0] < self.sentence_word_noise) * is_tagged.view(-1, 1, 1) * (0.4 + 0.6 * draws[1])
        others = words.detach().flatten(0, 1)[torch.randperm(words.size(0) * words.size(1))].view_as(words)
        return words * (1 - share).sqrt() + others * share.sqrt()
