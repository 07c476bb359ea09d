"""LEMMA, FEATS, XPOS and relation subtypes, predicted once the tags and the tree are known."""
