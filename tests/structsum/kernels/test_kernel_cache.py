"""The cache of compiled code, on a small package of its own, each time from a new process."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import structsum
from structsum.kernels.cache_folders import INSTALLED_CACHE, portable_processor
from structsum.kernels.compile_notice import NOTICE

KERNEL = """
from structsum.kernels.compiled import kernel
from structsum.core.doubled import DOUBLED

@kernel
def answer():
    return DOUBLED
"""
ADDING = """
from structsum.kernels.compiled import kernel

@kernel
def add(left, right):
    return left + right
"""
CALL = "from structsum.core.probe import answer; print(answer(), len(answer.stats.cache_hits))"


@pytest.fixture
def core(tmp_path):
    """A kernel whose constant comes, through another module, from a file with no kernel."""
    folder = tmp_path / "structsum/core"
    for package in ("core", "kernels"):
        shutil.copytree(Path(structsum.__file__).with_name(package), folder.with_name(package))
    (folder.parent / "__init__.py").touch()
    (folder / "probe.py").write_text(KERNEL)
    (folder / "doubled.py").write_text("from structsum.core import base\nDOUBLED = 2 * base.VALUE")
    (folder / "base.py").write_text("VALUE = 1")
    return folder


def call(core, before="", **variables):
    """The kernel's answer, and whether it came from the cache."""
    root = core.parents[1]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(root / "cache")} | variables
    command = [sys.executable, "-B", "-c", before + CALL]
    return subprocess.check_output(command, cwd=root, env=environment, text=True).strip()


def test_a_changed_constant_is_compiled_in(core):
    assert [call(core), call(core)] == ["2 0", "2 1"]
    (core / "base.py").write_text("VALUE = 5")
    assert call(core) == "10 0"


def test_a_damaged_cache_is_rebuilt(core):
    call(core)
    [path] = (core.parents[1] / "cache").rglob("*.nbc")
    for damaged in (lambda data: b"", lambda data: data[:600] + bytes(50) + data[650:]):
        path.write_bytes(damaged(path.read_bytes()))
        assert [call(core), call(core)] == ["2 0", "2 1"]


def test_two_first_compilations_at_once_each_keep_their_own_code(core):
    """Each finds an empty cache. Their files are then merged, with the code of one written last."""
    (core / "adding.py").write_text(ADDING)
    root = core.parents[1]

    def added(numbers, cache):
        adding = f"from structsum.core.adding import add; print(add({numbers}), end=' '); "
        adding += "print(len(add.stats.cache_hits)); raise SystemExit; "
        return call(core, adding, NUMBA_CACHE_DIR=str(root / cache))

    assert [added("1, 2", "one"), added("1.5, 2.5", "other")] == ["3 0", "4.0 0"]
    for code in (root / "other").rglob("*.nbc"):
        shutil.copy(code, root / "one" / code.relative_to(root / "other"))
    assert [added("1, 2", "one"), added("1.5, 2.5", "one")] == ["3 1", "4.0 1"]


def test_it_needs_no_user_ids_which_windows_lacks(core):
    home = core.parents[1] / "home"
    no_ids = "import numba, os, platformdirs; del os.getuid; "
    assert call(core, no_ids, NUMBA_CACHE_DIR="", XDG_CACHE_HOME=str(home)) == "2 0"
    assert list(home.rglob("*.nbc"))


def test_the_installations_code_serves_other_processors_that_can_run_it(core):
    if (processor := portable_processor()) is None:
        pytest.skip("this processor cannot run portable code")
    prefix = core.parents[1] / "prefix"
    here = f"import sys; sys.prefix = {str(prefix)!r}; "
    installed = str(prefix / INSTALLED_CACHE.relative_to(sys.prefix))
    call(core, NUMBA_CACHE_DIR=installed, NUMBA_CPU_NAME=processor, NUMBA_CPU_FEATURES="")
    assert call(core, here) == "2 1"
    if processor != "generic":
        assert call(core, here, NUMBA_ENABLE_AVX="0") == "2 0"


def test_compiling_is_said_once_to_those_who_share_a_standard_error(core):
    root = core.parents[1]

    def said(name, *befores):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(root / "cache")}
        with open(root / name, "w") as log:
            for before in befores:
                command = [sys.executable, "-B", "-c", before + CALL]
                subprocess.run(command, cwd=root, env=environment, stderr=log, check=True)
                for code in root.rglob("*.nbc"):
                    code.unlink()
        return (root / name).read_text()

    assert said("two workers", "", "") == NOTICE + "\n"
    silenced = "import logging; logging.getLogger('structsum.compiling').setLevel('ERROR'); "
    assert said("a quiet program", silenced) == ""
    assert said("another terminal", "") == NOTICE + "\n"


def test_a_cache_folder_that_cannot_be_made_is_named(core, capfd):
    with pytest.raises(subprocess.CalledProcessError):
        call(core, NUMBA_CACHE_DIR=str(core / "base.py/cache"))
    assert "NUMBA_CACHE_DIR cannot be made" in capfd.readouterr().err
