"""What a Ray worker answered, or why it did not. Import this within a `ray_session`."""

from typing import Any

import ray

from structsum.core.errors import StructsumError


def result_of(pending: ray.ObjectRef, worker: str, advice: str) -> Any:
    """An error that a user can cause comes back as itself, and a bug with its traceback."""
    try:
        return ray.get(pending)
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, StructsumError):
            raise error.cause from None
        raise
    except ray.exceptions.RayError as error:
        cause = str(error).strip().partition("\n")[0]
        raise StructsumError(f"{worker} was lost for good ({cause}); {advice}") from error
