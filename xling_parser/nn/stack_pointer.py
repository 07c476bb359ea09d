"""The stack-pointer decoder (Ma et al. 2018), as Ahmad et al. 2019 set it up."""

from typing import Literal

import torch
from torch import nn
from torch.nn import functional

from xling_parser.nn.biaffine import ArcBiaffine, LabelBiaffine
from xling_parser.nn.dropout import drop_features
from xling_parser.trees.transitions import oracle


class StackPointer(nn.Module):
    """
    Score the transitions that build a tree top-down from encoded words.

    `loss` trains it. `prepare`, `step` and `label` are the stages that `trees.beam.beam_search` calls; they
    take and return only tensors, so that each can be exported to ONNX.

    `start_state` makes the first LSTM state by "attention" over the sentence or, for a bidirectional encoder,
    from its outputs at the two "ends". `dropout` applies to the LSTM's and the projections' outputs; dropout
    on the encoder's output is left to the caller. The labels do not include `root`.

    In parsing, the pointer's scores and the labels' log-probabilities are divided by `temperature`. Above 1
    it helps on other languages, where the network is too sure of itself. `beam_search` explains
    `skip_penalty`.
    """

    def __init__(
        self,
        input_dim: int,
        label_count: int,
        *,
        arc_dim: int,
        label_dim: int,
        decoder_input_dim: int,
        hidden_dim: int,
        dropout: float,
        decoder_input_dropout: float,
        recurrent_dropout: float,
        start_state: Literal["attention", "ends"],
        temperature: float = 1.0,
        skip_penalty: float = 0.0,
    ) -> None:
        super().__init__()
        if start_state not in ("attention", "ends"):
            raise ValueError(f"expected start_state to be 'attention' or 'ends', got {start_state!r}")
        if temperature <= 0:
            raise ValueError(f"expected a temperature above 0, got {temperature}")
        if skip_penalty < 0:
            raise ValueError(f"expected a skip_penalty of 0 or more, got {skip_penalty}")
        self.temperature, self.skip_penalty = temperature, skip_penalty
        self.dropout = dropout
        self.decoder_input_dropout = decoder_input_dropout
        self.recurrent_dropout = recurrent_dropout

        self.pooling = nn.Linear(input_dim, 1, bias=False) if start_state == "attention" else None
        self.start_cell = nn.Linear(input_dim, hidden_dim)
        self.word_input = nn.Linear(input_dim, decoder_input_dim)
        self.lstm = nn.LSTM(decoder_input_dim, hidden_dim, batch_first=True)
        for name, parameter in self.lstm.named_parameters():
            if name.startswith("bias"):
                nn.init.zeros_(parameter)
        self.pointer_query = nn.Sequential(nn.Linear(hidden_dim, arc_dim), nn.ELU())
        self.pointer_target = nn.Sequential(nn.Linear(input_dim, arc_dim), nn.ELU())
        self.pointer_scorer = ArcBiaffine(arc_dim)
        self.label_head = nn.Sequential(nn.Linear(hidden_dim, label_dim), nn.ELU())
        self.label_dependent = nn.Sequential(nn.Linear(input_dim, label_dim), nn.ELU())
        self.label_scorer = LabelBiaffine(label_dim, label_count)

    def loss(
        self, encoded: torch.Tensor, mask: torch.Tensor, heads: torch.Tensor, deprels: torch.Tensor
    ) -> torch.Tensor:
        """
        Return the sum of three mean cross-entropies: pointers that attach, pointers that pop, and labels.

        `encoded` has shape (batch, position, dim) and the rest (batch, position). `mask` is true for the root
        and for real words. A word whose deprel is negative, or whose head is the root, gets no label loss.
        """
        lengths = mask.sum(1) - 1
        # Shape: (batch, step)
        tops, top_heads, pointers = (
            torch.from_numpy(steps).to(encoded.device)
            for steps in oracle(heads.cpu().numpy(), lengths.cpu().numpy())
        )
        is_step = torch.arange(tops.size(1), device=tops.device) <= 2 * lengths.unsqueeze(1)
        is_pop = pointers == tops
        word_starts = torch.arange(tops.size(0), device=tops.device).unsqueeze(1) * mask.size(1)

        word_inputs = self.word_input(encoded)
        inputs = _join(_rows(word_inputs, word_starts + tops), _rows(word_inputs, word_starts + top_heads))
        (inputs,) = self._drop_features(self.decoder_input_dropout, inputs)
        # Shape: (batch, step, hidden)
        (states,) = self._drop_features(self.dropout, self._unroll(inputs, *self._start(encoded, mask)))

        queries, targets = self._drop_features(
            self.dropout, self.pointer_query(states), self.pointer_target(encoded)
        )
        # Shape: (batch, step, position)
        pointer_scores = _hide_padding(self.pointer_scorer(queries, targets), mask.unsqueeze(1))
        pointer_losses = functional.cross_entropy(
            pointer_scores.flatten(0, 1), pointers.flatten(), reduction="none"
        ).view_as(pointers)

        # Shape: (batch, step)
        step_deprels = deprels.gather(1, pointers)
        is_labelled = ~is_pop & (tops > 0) & (step_deprels >= 0)
        label_dependents, label_heads = self._drop_features(
            self.dropout, self.label_dependent(encoded), self.label_head(states)
        )
        # Shape: (arc, label)
        label_scores = self.label_scorer(
            _rows(label_dependents, (word_starts + pointers)[is_labelled]),
            _rows(label_heads, is_labelled.flatten().nonzero().squeeze(1)),
        )
        label_losses = functional.cross_entropy(label_scores, step_deprels[is_labelled], reduction="none")
        return _mean(pointer_losses[~is_pop]) + _mean(pointer_losses[is_pop & is_step]) + _mean(label_losses)

    def prepare(self, encoded: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """
        Compute what does not change during the search, from `encoded` (batch, position, dim) and `mask`.

        Returns word inputs (batch, position, decoder input), pointer keys (batch, arc, position), pointer
        biases (batch, position), label dependents (batch, position, label dim), and the LSTM's first hidden
        and cell states (batch, hidden). Any skip penalty comes last, with shape (batch,), so that an exported
        model carries it.
        """
        keys, biases = self.pointer_scorer.fold(self.pointer_target(encoded))
        prepared = (
            self.word_input(encoded),
            keys.transpose(1, 2).contiguous(),
            _hide_padding(biases, mask),
            self.label_dependent(encoded),
            *self._start(encoded, mask),
        )
        if not self.skip_penalty:
            return prepared
        return *prepared, torch.full_like(biases[:, 0], self.skip_penalty)

    def step(
        self,
        top_inputs: torch.Tensor,
        top_head_inputs: torch.Tensor,
        pointer_keys: torch.Tensor,
        pointer_biases: torch.Tensor,
        hidden: torch.Tensor,
        cell: torch.Tensor,
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """
        Advance each hypothesis by one step.

        The keys and biases have a row for each sentence. The other arguments have a row for each hypothesis,
        equally many to a sentence; the two inputs are the word inputs of the stack's top and of its head.
        Returns pointer log-probabilities (sentence, hypothesis, position), and the next `hidden` and `cell`.
        """
        hidden, cell = self._advance(_join(top_inputs, top_head_inputs), hidden, cell)
        # Shape: (sentence, hypothesis, arc)
        queries = self.pointer_query(hidden).reshape(pointer_keys.size(0), -1, pointer_keys.size(1))
        scores = queries @ pointer_keys + pointer_biases.unsqueeze(1)
        return (scores / self.temperature).log_softmax(-1), hidden, cell

    def label(
        self, label_dependents: torch.Tensor, hidden: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """
        Return the best deprel of each arc and its log-probability, both of shape (arc,).

        A row holds the attached word's label dependent and the hidden state of the step that attached it.
        """
        scores = self.label_scorer(label_dependents, self.label_head(hidden))
        log_probabilities, deprels = scores.log_softmax(-1).max(-1)
        return deprels, log_probabilities / self.temperature

    def _start(self, encoded: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        if self.pooling is not None:
            # Shape: (batch, 1, position)
            weights = _hide_padding(self.pooling(encoded).transpose(1, 2), mask.unsqueeze(1)).softmax(-1)
            summary = (weights @ encoded)[:, 0]
        else:
            half = self.start_cell.in_features // 2
            last_words = (mask.long().sum(1) - 1).view(-1, 1, 1).expand(-1, 1, half)
            summary = torch.cat(
                [encoded[:, :, :half].gather(1, last_words)[:, 0], encoded[:, 0, half:]], dim=1
            )
        cell = self.start_cell(summary)
        return cell.tanh(), cell

    def _advance(
        self, inputs: torch.Tensor, hidden: torch.Tensor, cell: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        hidden, cell = torch.lstm_cell(inputs, (hidden, cell), *self.lstm.parameters())
        return hidden, cell

    def _unroll(self, inputs: torch.Tensor, hidden: torch.Tensor, cell: torch.Tensor) -> torch.Tensor:
        if not (self.training and self.recurrent_dropout):
            # Padding comes last and cannot affect earlier steps, so the slower packed form is not needed.
            states: torch.Tensor = self.lstm(inputs, (hidden.unsqueeze(0), cell.unsqueeze(0)))[0]
            return states
        keep = functional.dropout(torch.ones_like(hidden), self.recurrent_dropout)
        outputs = []
        for step_inputs in inputs.unbind(1):
            hidden, cell = self._advance(step_inputs, hidden * keep, cell)
            outputs.append(hidden)
        return torch.stack(outputs, dim=1)

    def _drop_features(self, rate: float, *sequences: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return drop_features(rate * self.training, *sequences)


def _join(top_inputs: torch.Tensor, top_head_inputs: torch.Tensor) -> torch.Tensor:
    # The layer over a sum of two words is linear, so it is applied once to each word beforehand.
    return functional.elu(top_inputs + top_head_inputs)


def _rows(sequences: torch.Tensor, indices: torch.Tensor) -> torch.Tensor:
    """Look up vectors of `sequences` (batch, any, feature) by their index over its first two axes."""
    return functional.embedding(indices, sequences.flatten(0, 1))


def _hide_padding(scores: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min)


def _mean(losses: torch.Tensor) -> torch.Tensor:
    # A batch of one-word sentences has no labels.
    return losses.sum() / max(len(losses), 1)
