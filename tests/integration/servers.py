from benchmarks.servers import HOST, free_ports, listens, server, tool  # noqa: F401
