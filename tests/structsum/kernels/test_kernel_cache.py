"""The caches of compiled code. A module that is imported anew stands for a new process."""

import importlib
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numba
import pytest

import structsum.core
from structsum import StructsumError
from structsum.kernels import cache_folders, compiled, kernel_cache, plain_njit, source_digest
from structsum.kernels.cache_folders import INSTALLED_CACHE, cache_root, portable_processor
from structsum.kernels.compile_notice import NOTICE

# A kernel whose constant comes, through another module, from a file with no kernel.
MODULES = {
    "base": "VALUE = 1",
    "doubled": "from structsum.core import base\nDOUBLED = 2 * base.VALUE",
    "probe": """
from structsum.core.doubled import DOUBLED
from structsum.kernels.compiled import kernel

@kernel
def times(factor):
    return DOUBLED * factor
""",
}
CALL = "from structsum.core.probe import times; print(times(1), len(times.stats.cache_hits))"


def forget():
    for name in MODULES:
        sys.modules.pop(f"structsum.core.{name}", None)
        vars(structsum.core).pop(name, None)
    for remembered in (source_digest._digest, source_digest._source, cache_root, plain_njit._lock):
        remembered.cache_clear()


@pytest.fixture
def core(tmp_path, monkeypatch):
    folder = tmp_path / "site/structsum/core"
    folder.mkdir(parents=True)
    for name, source in MODULES.items():
        (folder / f"{name}.py").write_text(source)
    monkeypatch.setattr(structsum.core, "__path__", [*structsum.core.__path__, str(folder)])
    monkeypatch.setattr(source_digest, "_PACKAGES", tmp_path / "site")
    monkeypatch.setattr(kernel_cache, "files_in_use", set())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    yield folder
    forget()
    source_digest._imported.cache_clear()


@pytest.fixture
def plain(monkeypatch):
    monkeypatch.setattr(compiled, "compile_kernel", plain_njit.compile_kernel)


def imported():
    forget()
    return importlib.import_module("structsum.core.probe").times


def call(factor=1):
    """The kernel's answer, and whether it came from a cache."""
    times = imported()
    return times(factor), bool(times.stats.cache_hits)


@pytest.mark.parametrize("is_plain", [False, True])
def test_a_changed_constant_is_compiled_in(core, is_plain, request):
    if is_plain:
        request.getfixturevalue("plain")
    assert [call(), call()] == [(2, False), (2, True)]
    (core / "base.py").write_text("VALUE = 5")
    assert call() == (10, False)


def test_a_damaged_cache_is_rebuilt(core):
    call()
    [path] = cache_root().iterdir()
    for damaged in (lambda data: b"", lambda data: data[:600] + bytes(50) + data[650:]):
        path.write_bytes(damaged(path.read_bytes()))
        assert [call(), call()] == [(2, False), (2, True)]


def test_two_first_compilations_at_once_each_keep_their_own_code(core, tmp_path):
    """Each finds an empty cache. Their files are then merged, with the code of one written last."""
    assert call(3) == (6, False)
    first = cache_root().rename(tmp_path / "first")
    assert call(0.25) == (0.5, False)
    shutil.copytree(first, cache_root(), dirs_exist_ok=True)
    assert [call(3), call(0.25)] == [(6, True), (0.5, True)]


def test_plain_njit_waits_for_another_process_that_compiles(core, plain):
    times, answers = imported(), []
    thread = threading.Thread(target=lambda: answers.append(times(1)))
    call()  # so that only the lock can hold it up
    with plain_njit._lock(-1):
        thread.start()
        thread.join(0.2)
        assert not answers
    thread.join()
    assert answers == [2]


def test_code_serves_no_other_numba_and_no_run_that_checks_bounds(core, monkeypatch):
    call()
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    assert call() == (2, False)
    monkeypatch.setattr(kernel_cache, "_TOOLS", ("0.0.1", *kernel_cache._TOOLS[1:]))
    assert call() == (2, False)


def test_a_closure_is_refused(core):
    with pytest.raises(TypeError, match="closure"):
        compiled.kernel(lambda: core)


def test_it_needs_no_user_ids_which_windows_lacks(core, tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setattr(cache_folders.platformdirs, "user_cache_path", tmp_path.joinpath)
    monkeypatch.delattr(os, "getuid")
    assert call() == (2, False)
    assert list(tmp_path.glob("structsum/*.nbc"))


def test_a_cache_folder_that_cannot_be_made_is_named(core, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(core / "base.py/cache"))
    with pytest.raises(StructsumError, match="NUMBA_CACHE_DIR cannot be made"):
        call()


def test_code_that_cannot_be_kept_still_runs(core):
    times = imported()
    cache_root().rmdir()
    with pytest.warns(UserWarning, match="cannot be kept"):
        assert times(1) == 2


def run(site, before="", **variables):
    """What a real process prints to each stream."""
    command = [sys.executable, "-B", "-c", before + CALL]
    environment = os.environ | variables
    result = subprocess.run(command, cwd=site, env=environment, capture_output=True, text=True)
    return result.stdout.strip(), result.stderr.strip()


@pytest.fixture
def site(core):
    """An installation of the kernel and of what compiles it."""
    for package in ("core", "kernels"):
        ours = Path(structsum.__file__).with_name(package)
        shutil.copytree(ours, core.with_name(package), dirs_exist_ok=True)
    (core.parent / "__init__.py").touch()
    return core.parents[1]


def test_an_installations_code_serves_wherever_it_is_moved_and_can_run(site):
    if (processor := portable_processor()) is None:
        pytest.skip("this processor cannot run portable code")
    portable = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": ""}
    assert run(site, NUMBA_CACHE_DIR=str(site / INSTALLED_CACHE.name), **portable) == (
        "2 0",
        NOTICE,
    )
    moved = site.rename(site.with_name("moved"))
    assert run(moved, NUMBA_CACHE_DIR=f"{os.devnull}/nowhere") == ("2 1", "")
    if processor != "generic":
        assert run(moved, NUMBA_ENABLE_AVX="0") == ("2 0", NOTICE)


def test_an_untested_numba_gets_none_of_the_code_that_extends_it(site):
    for name in ("compiler", "kernel_cache"):
        (site / f"structsum/kernels/{name}.py").write_text("raise ImportError")
    assert run(site, "import numba; numba.__version__ = '0.680.0'; ") == ("2 0", NOTICE)


def test_running_without_the_compiler_is_refused(site):
    assert run(site, NUMBA_DISABLE_JIT="1")[1].endswith("unset NUMBA_DISABLE_JIT")
