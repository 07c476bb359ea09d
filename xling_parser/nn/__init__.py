"""The networks, in plain torch. Position 0 of a sentence is its root."""
