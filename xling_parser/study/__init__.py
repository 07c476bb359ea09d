"""The paper's experiments: run a grid of models, then compare, test and draw the results."""
