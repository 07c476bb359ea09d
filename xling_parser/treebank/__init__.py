"""Sentences in and out: CoNLL-U, tokens and raw text; attachment scores; drawing."""
