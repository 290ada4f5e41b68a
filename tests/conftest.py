import logging

import pytest

from structsum.cli.command import OUR_LOGGERS

# Whether anything has to be compiled must not change what a test finds in the log.
logging.getLogger("structsum.compiling").setLevel(logging.ERROR)


@pytest.fixture(autouse=True)
def logging_of_a_new_process():
    """Undo what an earlier test's command set up, so that the order of tests does not matter."""
    for logger in map(logging.getLogger, OUR_LOGGERS):
        logger.handlers, logger.propagate = [], True
        logger.setLevel(logging.NOTSET)
