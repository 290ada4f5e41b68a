"""Run a Ray head and three nodes of one CPU each, until this process is ended."""

import signal
import sys
from pathlib import Path

from ray.cluster_utils import Cluster

if __name__ == "__main__":
    folder, port, dashboard_port = sys.argv[1:]
    node = {"node_ip_address": "127.0.0.1", "object_store_memory": 2**28}
    cluster = Cluster()
    cluster.add_node(
        num_cpus=0,
        gcs_server_port=int(port),
        include_dashboard=True,
        dashboard_port=int(dashboard_port),
        dashboard_agent_listen_port=0,  # another Ray on this machine may hold the usual one
        **node,
    )
    for _ in range(3):
        cluster.add_node(num_cpus=1, **node)
    Path(folder, "ready").touch()
    signal.pause()
