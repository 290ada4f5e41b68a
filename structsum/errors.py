"""The errors that a user can cause. Each message is one line: the cause, then the fix."""


class StructsumError(Exception):
    """Something is wrong with the input, the model or the settings."""


class UsageError(StructsumError):
    """The call itself is wrong, whatever the data. Commands exit with status 2."""


class CollapseError(StructsumError):
    """Training found no weights better than zero."""
