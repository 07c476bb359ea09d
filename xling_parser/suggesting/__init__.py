"""What to annotate next: the sentences that teach a parser most, and the words most worth tagging."""
