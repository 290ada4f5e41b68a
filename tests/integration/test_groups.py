"""Digests and themes are the same locally, on a Ray cluster and on Prism, with S3 under them."""

import pytest

from tests.integration.commands import records, run
from tests.integration.test_portable_runner import PRISM
from tests.integration.tools import installed
from tests.support.runs import article, write_lines

pytestmark = pytest.mark.integration

DOCUMENTS, THEMES = 3500, 600  # several shares in each stage, and every theme in several files
JOBS = {
    "summaries": (["predict", "--model", "news", "--group-by", "theme"], THEMES),
    "features": (["featurize", "--feature-set", "li-themes"], DOCUMENTS),
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("in")
    for part in range(7):
        numbers = range(part, DOCUMENTS, 7)
        write_lines(folder / f"{part}.jsonl", (article(n, theme=n % THEMES) for n in numbers))
    crowd = [{"text": "A word.", "theme": "crowd"}] * 1001
    write_lines(folder / "rejects.jsonl", [*crowd, {"text": "It has no theme."}, "not JSON"])
    return folder


@pytest.mark.parametrize("kind", JOBS)
def test_every_executor_gives_the_same(kind, inputs, cluster, url, tmp_path):
    arguments, count = JOBS[kind]
    job = [*arguments, "--input", inputs, "--output"]
    local = run(*job, tmp_path, "--workers", 2)
    assert (len(records(tmp_path, kind)), len(records(tmp_path, "rejects"))) == (count, 1003)
    assert len(list(tmp_path.glob(f"{kind}/*"))) > 1
    places = {
        "ray": ["--ray-address", cluster.address],
        "prism": ["--runner=PrismRunner", "--prism_location", installed(PRISM)],
    }
    for name, flags in places.items():
        remote = run(*job, f"{url}/{name}", *flags, env=cluster.environment)
        assert remote.stdout.replace(f"{url}/{name}", str(tmp_path)) == local.stdout
        for each in (kind, "rejects"):
            assert records(f"{url}/{name}", each) == records(tmp_path, each)
