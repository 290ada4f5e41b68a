"""Run a module whose gRPC servers would listen on every interface, as Beam's do, on loopback."""

import runpy
import sys

import grpc._server

_add_port = grpc._server._Server.add_insecure_port


def _add_loopback_port(server, address):
    return _add_port(server, address.replace("[::]", "localhost"))


if __name__ == "__main__":
    grpc._server._Server.add_insecure_port = _add_loopback_port
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
