"""The libraries that structsum-lite leaves out, and what to say when one is needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from structsum.core.errors import StructsumError

FULL_INSTALL = (
    "install all of structsum: `pip uninstall structsum-lite`, then `pip install .` in its source"
)
# By module, the extra of infra/lite/pyproject.toml that installs it.
EXTRAS = {
    "cvxpy": "train",
    "gcsfs": "gcs",
    "nltk": "languages",
    "pyarrow": "pyarrow",
    "pycrfsuite": "train",
    "s3fs": "s3",
    "scipy": "scipy",
    "sklearn": "train",
}


def is_installed(module: str) -> bool:
    """Whether a top-level module could be imported."""
    return find_spec(module) is not None


def require(purpose: str, *modules: str) -> None:
    """Fail now, rather than in the middle of the work, unless these modules are installed.

    Raises:
        StructsumError: One is not. The message names what to install.
    """
    for module in modules:
        if not is_installed(module):
            raise _lacking(purpose, module)


@contextmanager
def naming_what_to_install(purpose: str) -> Iterator[None]:
    """Turn the failed import of one of `EXTRAS` into a `StructsumError`."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (module := (error.name or "").partition(".")[0]) not in EXTRAS:
            raise
        raise _lacking(purpose, module) from None


def _lacking(purpose: str, module: str) -> StructsumError:
    return StructsumError(
        f"{purpose} needs {module}, which is not installed; "
        f"run `pip install 'structsum-lite[{EXTRAS[module]}]'`"
    )
