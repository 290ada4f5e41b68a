"""A wheel holds only what `structsum compile` calls, so a new kernel needs a warm-up."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.integration

# In a process of its own, since other tests call kernels too.
PROGRAM = """
import gc, importlib, pkgutil, structsum.cli
from structsum.kernels.compiler import InnerDispatcher, KernelDispatcher

assert structsum.cli.main(["compile"]) == 0
for module in pkgutil.walk_packages(structsum.__path__, "structsum."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
functions = [each for each in gc.get_objects() if type(each) in (InnerDispatcher, KernelDispatcher)]
compiled_in_callers = {name for each in functions for name in each.py_func.__code__.co_names}
for each in functions:
    if type(each) is KernelDispatcher and each.__name__ not in compiled_in_callers:
        assert each.signatures, f"no warm-up calls {each.__module__}.{each.__name__}"
"""


def test_every_kernel_is_compiled_ahead():
    result = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout == "nothing is left to compile\n"
