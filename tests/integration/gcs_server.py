"""Cloud Storage on loopback: an emulator of its JSON API, and a mock of its gRPC control API.

gcsfs asks the control API what kind of bucket it has, but only at an `https://` address, and at the
same one as the JSON API. So one TLS port serves both here, told apart by the protocol that the
client offers. A process that forks with that gRPC channel open hangs or aborts.

    python gcs_server.py BUCKET TLS_PORT PLAIN_PORT

It writes its authority's certificate to `ca.pem`, and a line of `layouts.log` for each question.
"""

import asyncio
import ssl
import sys
from contextlib import closing, suppress

import grpc
import trustme
from gcp_storage_emulator import server as emulator
from google.cloud.storage_control_v2 import GetStorageLayoutRequest, StorageLayout

HOST = "127.0.0.1"


async def get_storage_layout(request, context):
    with open("layouts.log", "a") as log:
        print(request.name, file=log)
    return StorageLayout(name=request.name, location="US", location_type="multi-region")


def control_api():
    method = grpc.unary_unary_rpc_method_handler(
        get_storage_layout, GetStorageLayoutRequest.deserialize, StorageLayout.serialize
    )
    service = "google.storage.control.v2.StorageControl"
    handler = grpc.method_handlers_generic_handler(service, {"GetStorageLayout": method})
    return grpc.aio.server(handlers=[handler])


def tls_context():
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(HOST).configure_cert(context)
    context.set_alpn_protocols(["h2"])
    return context


async def copy(reader, writer):
    with closing(writer), suppress(ConnectionError):  # a client may end without a goodbye
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()


async def serve(bucket, tls_port, plain_port):
    # The emulator says where to go on with an upload, and knows nothing of the TLS before it.
    address = f"https://{HOST}:{tls_port}"
    emulator.Request.full_url = property(lambda request: address + request._path)
    emulator.create_server(HOST, plain_port, in_memory=True, default_bucket=bucket).start()
    control = control_api()
    control_port = control.add_insecure_port(f"{HOST}:0")
    await control.start()

    async def forward(reader, writer):
        is_grpc = writer.get_extra_info("ssl_object").selected_alpn_protocol() == "h2"
        replies, requests = await asyncio.open_connection(
            HOST, control_port if is_grpc else plain_port
        )
        await asyncio.gather(copy(reader, requests), copy(replies, writer))

    front = await asyncio.start_server(forward, HOST, tls_port, ssl=tls_context())
    await front.serve_forever()


if __name__ == "__main__":
    bucket, *ports = sys.argv[1:]
    asyncio.run(serve(bucket, *map(int, ports)))
