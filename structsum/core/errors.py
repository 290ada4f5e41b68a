"""The errors that a user can cause. Each message is one line: the cause, then the fix."""


class StructsumError(Exception):
    """Something is wrong with the input, the model or the settings.

    Example:
        >>> import structsum
        >>> try:
        ...     structsum.summarize("The river rose.", sentences=0)
        ... except structsum.StructsumError as error:
        ...     print(error)
        sentences must be a whole number of 1 or more, not 0
    """


class UsageError(StructsumError):
    """The call itself is wrong, whatever the data. Commands exit with status 2."""


class CollapseError(StructsumError):
    """Training learned nothing: no weights did better than all zeros."""


class InputError(StructsumError):
    """A record or a file cannot be read. The message holds none of the document's text."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
