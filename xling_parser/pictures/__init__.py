"""One tree as a picture: for the terminal, as SVG and as HTML. A `Sentence` draws itself with these."""
