import ipaddress
import re
import shutil
import subprocess
import sys

import pytest

import structsum
from tests.support.runs import json_in

STRACE = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
ADDRESS = re.compile(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"')


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The folder that the demo ran in, and what it printed. It is traced where that can be done."""
    folder = tmp_path_factory.mktemp("demo")
    can_trace = shutil.which("strace") and not subprocess.call([*STRACE, "true"])
    tracer = [*STRACE, "-o", "calls"] if can_trace else []
    command = [*tracer, sys.executable, "-m", "jobs.demo"]
    return folder, subprocess.check_output(command, cwd=folder, text=True, timeout=600)


def test_the_demo_ends_with_learned_weights_that_its_table_recommends(demo):
    assert "use this model: it beats the next best" in demo[1]
    assert structsum.load(demo[0] / "structsum-demo/demo.model").record["solves"]


def test_the_demo_beats_lead_and_says_where_its_report_is(demo):
    folder, printed = demo
    gains = json_in(folder / "structsum-demo/results", "report")["evaluation"]["gain_over_lead"]
    assert gains["rouge1"]["mean"] >= 0.1
    assert gains["rouge2"]["mean"] >= 0.1
    assert f"{100 * gains['rouge1']['mean']:+.2f}" in printed
    assert (folder / printed.splitlines()[-1].removeprefix("report: ")).is_file()


def test_the_demo_connects_to_nothing_but_loopback(demo):
    calls = demo[0] / "calls"
    if not calls.exists():
        pytest.skip("needs strace")
    spelled = set(ADDRESS.findall(calls.read_text(errors="replace")))
    addresses = [ipaddress.ip_address(text.removeprefix("::ffff:")) for text in spelled]
    assert addresses, "Ray's own connections should have been seen"
    assert [address for address in addresses if not address.is_loopback] == []
