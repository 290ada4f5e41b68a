"""Run a Ray head with no CPU and some nodes of one CPU each, until this process is ended.

A node that dies is replaced, as an autoscaler would replace it.
"""

import sys
import time
from pathlib import Path

from ray.cluster_utils import Cluster

NODE = {"node_ip_address": "127.0.0.1", "object_store_memory": 2**28}

if __name__ == "__main__":
    count, port, dashboard_port = map(int, sys.argv[1:])
    cluster = Cluster()
    cluster.add_node(
        num_cpus=0,
        gcs_server_port=port,
        include_dashboard=bool(dashboard_port),
        dashboard_port=dashboard_port or None,
        dashboard_agent_listen_port=0,  # another Ray on this machine may hold the usual one
        **NODE,
    )
    nodes = [cluster.add_node(num_cpus=1, **NODE) for _ in range(count)]
    Path("ready").touch()
    while True:
        time.sleep(1)
        for index, node in enumerate(nodes):
            if "raylet" in dict(node.dead_processes()):
                nodes[index] = cluster.add_node(num_cpus=1, wait=False, **NODE)
