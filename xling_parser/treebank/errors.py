"""The error for anything that a user can mend in their own files."""


class InputError(ValueError):
    """Bad input. The message names the file, the line where there is one, and the cause."""

    def __init__(self, path: object, line: int | None, cause: str) -> None:
        super().__init__(str(path), None if line is None else int(line), cause)
        self.path, self.line, self.cause = self.args

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.cause}"
