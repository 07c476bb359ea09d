"""The data model and its files: blocks, sentences and words, as CoNLL-U and in the other input formats."""
