"""Who may use a file on a disk. Whatever replaces the file is given the same."""

import errno
import operator
import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

PRIVATE = 0o600
_ACL = "system.posix_acl_access"


class Permissions(NamedTuple):
    """A file's mode, owner, group and, on Linux, access control list."""

    mode: int
    owner: int
    group: int
    acl: bytes | None

    @classmethod
    def of(cls, path: str) -> "Permissions":
        status = os.stat(path)
        return cls(status.st_mode & 0o777, status.st_uid, status.st_gid, _acl_of(path))

    def give_to(self, path: str) -> None:
        """Give them to a file. A group that cannot be kept passes its rights to no other."""
        now = Permissions.of(path)
        if now == self or sys.platform == "win32":  # there, a file has its folder's
            return
        for owner, group in ((-1, self.group), (self.owner, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(path, owner, group)
        is_group_kept = os.stat(path).st_gid == self.group
        if self.acl and is_group_kept:
            os.setxattr(path, _ACL, self.acl)
        elif now.acl:
            os.removexattr(path, _ACL)
        mode = self.mode if is_group_kept else _without_group(self.mode)
        if stat.S_IMODE(os.stat(path).st_mode) != mode:
            os.chmod(path, mode)

    @property
    def is_public(self) -> bool:
        """Whether everyone may read it."""
        return self.mode & 0o444 == 0o444 and not self.acl


def strictest(several: Sequence[Permissions]) -> Permissions | None:
    """What lets no one read who could not read all of these, but for the first one's owner."""
    if not several:
        return None
    first = several[0]
    mode = reduce(operator.and_, (each.mode for each in several))
    if all((each.group, each.acl) == (first.group, first.acl) for each in several):
        return first._replace(mode=mode)
    return first._replace(mode=_without_group(mode), acl=None)


def _without_group(mode: int) -> int:
    """The mode in which the group has only the rights that everyone has."""
    return mode & (~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3)


def _acl_of(path: str) -> bytes | None:
    if sys.platform == "linux":
        try:
            return os.getxattr(path, _ACL)
        except OSError as error:
            if error.errno not in (errno.ENODATA, errno.ENOTSUP):
                raise
    return None
