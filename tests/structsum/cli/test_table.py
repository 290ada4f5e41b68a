import os
import subprocess
import sys

import pytest

from structsum.cli import COMMANDS, main


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_refuses_an_unknown_flag(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert f"example:\n  structsum {name}" in capsys.readouterr().out
    assert main([name, *COMMANDS[name].example.split(), "--nobody-knows"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "unrecognized arguments: --nobody-knows;" in line


def test_an_unknown_command_lists_the_known(capsys):
    assert main(["sumarize"]) == 2
    assert "summarize" in capsys.readouterr().err


def test_the_help_imports_no_command():
    script = "import sys, structsum.cli; structsum.cli.main([]); print(*sys.modules)"
    *help_lines, modules = subprocess.check_output([sys.executable, "-c", script]).splitlines()
    assert sum(b" structsum " in line for line in help_lines) > len(COMMANDS)
    assert not {b"apache_beam", b"ray", b"pyarrow"} & set(modules.split())


def test_a_command_whose_engine_is_not_installed_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setattr("structsum.cli.ENTRY_POINTS", "a group that nothing registers in")
    assert main(["predict", "--help"]) == 1
    assert "install all of structsum" in capsys.readouterr().err


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_standard_output_is_one_line():
    script = "import sys, structsum.cli; sys.exit(structsum.cli.main(['--version']))"
    with open("/dev/full", "w") as full:
        result = subprocess.run([sys.executable, "-c", script], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert result.stderr == b"error: cannot write to standard output: No space left on device\n"
