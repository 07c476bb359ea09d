"""`xling annotate`: a page on which trees are corrected while the parser learns."""
