"""Cross-lingual dependency parsing."""
