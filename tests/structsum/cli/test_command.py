import signal
import sys

import pytest

from structsum.cli.command import run_command


def test_sigterm_exits_143_even_where_a_library_puts_its_own_status_in_place():
    def waiting_as_ray_does(argv):
        try:
            signal.raise_signal(signal.SIGTERM)
        except SystemExit:
            sys.exit(1)

    with pytest.raises(SystemExit, match="143"):
        run_command(waiting_as_ray_does, [])
