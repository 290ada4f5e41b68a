from tests.support.runs import forked_workers  # noqa: F401
