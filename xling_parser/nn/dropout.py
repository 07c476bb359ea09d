"""Dropout of whole features and of whole words."""

import torch


def drop_features(rate: float, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """Drop the same features from every position of a sentence, in each (batch, position, feature) tensor."""
    if not rate:
        return tensors
    first = tensors[0]
    scale = first.new_empty(first.size(0), 1, first.size(2)).bernoulli_(1 - rate) / (1 - rate)
    return tuple(tensor * scale for tensor in tensors)


def choose_words(like: torch.Tensor, word_rate: float, sentence_rate: float = 0.0) -> torch.Tensor:
    """A random mask with the shape (batch, position) of `like`: single words, and whole sentences."""
    words = torch.rand(like.shape, device=like.device) < word_rate
    return words | (torch.rand(like.size(0), 1, device=like.device) < sentence_rate)
