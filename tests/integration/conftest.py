import os
import uuid

import pytest
import s3fs

from benchmarks.servers import object_store, ray_cluster, store_variables
from structsum.corpus.demo import write_demo_corpus

BUCKET = "newsroom"


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_demo_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """SeaweedFS, with the variables that lead this process and its children to it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        with object_store(tmp_path_factory.mktemp("s3")) as port:
            for name, value in store_variables(port).items():
                patch.setenv(name, value)
            store = s3fs.S3FileSystem(use_listings_cache=False)
            store.mkdir(BUCKET)
            yield store


@pytest.fixture(scope="module")
def cluster(s3):
    """A Ray head and three nodes that can reach the store."""
    with ray_cluster(3) as cluster:
        yield cluster


@pytest.fixture
def url(s3):
    """An empty folder in the store."""
    return f"s3://{BUCKET}/{uuid.uuid4().hex}"
