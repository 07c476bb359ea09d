"""One module for each peer. They run in an environment of their own, and import nothing of ours."""
