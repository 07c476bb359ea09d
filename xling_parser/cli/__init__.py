"""The `xling` command: arguments, progress and messages."""
