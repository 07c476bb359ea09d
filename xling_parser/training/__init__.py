"""Learning in torch, without AllenNLP: examples, losses and optimisers; adapting, distilling and export."""
