"""Scores to trees: spanning and projective trees, marginals, constraints, stack-pointer search."""
