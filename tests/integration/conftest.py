import os
import uuid

import pytest
import s3fs

from structsum.corpus.demo import write_demo_corpus
from tests.integration.servers import HOST, free_ports, listens, server, tool

BUCKET = "newsroom"


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_demo_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """SeaweedFS, with the variables that lead this process and its children to it."""
    folder = tmp_path_factory.mktemp("s3")
    flags = [
        f"-{service}.{port}"
        for service in ("s3", "master", "volume", "filer")
        for port in ("port", "port.grpc")
    ]
    ports = free_ports(len(flags))
    command = [
        tool("weed"),
        "server",
        f"-dir={folder}",
        f"-ip={HOST}",
        "-s3",
        "-s3.port.iceberg=0",
        "-master.telemetry=false",
        "-master.volumeSizeLimitMB=64",
        "-volume.max=100",
        "-volume.minFreeSpace=100MiB",
        f"-filer.localSocket={folder}/filer.sock",
        f"-s3.localSocket={folder}/s3.sock",
        *(f"{flag}={port}" for flag, port in zip(flags, ports, strict=True)),
    ]
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        patch.setenv("AWS_ENDPOINT_URL", f"http://{HOST}:{ports[0]}")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_ACCESS_KEY_ID", "test")  # SeaweedFS reads these too, and then needs them
        patch.setenv("AWS_SECRET_ACCESS_KEY", "test")
        with server(command, folder / "log", lambda: listens(ports[0])):
            store = s3fs.S3FileSystem(use_listings_cache=False)
            store.mkdir(BUCKET)
            yield store


@pytest.fixture
def url(s3):
    """An empty folder in the store."""
    return f"s3://{BUCKET}/{uuid.uuid4().hex}"
