"""The errors that users can mend: in their own files, or in how they called us."""


class InputError(ValueError):
    """Bad input. The message names the file, the line where there is one, and the cause."""

    def __init__(self, path: object, line: int | None, cause: str) -> None:
        super().__init__(str(path), None if line is None else int(line), cause)
        self.path, self.line, self.cause = self.args

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.cause}"


class UsageError(ValueError):
    """A wrong call: an option that is not valid, or that does not suit the model or the other options."""
