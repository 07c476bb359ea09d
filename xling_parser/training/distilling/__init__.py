"""A small model taught by a large one, on the user's own text."""
