"""How good an analysis is: scores against gold files, and their intervals."""
