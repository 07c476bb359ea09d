"""Raw text: its language, and its sentences and words."""
