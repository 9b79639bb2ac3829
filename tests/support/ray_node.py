"""One node of a test's cluster: `ray_node.py FOLDER [HEAD'S ADDRESS]`. It ends with its input.

`ray start` allows no second node on loopback, so this does what `ray.cluster_utils` does.
"""

import sys

from ray._private.node import Node
from ray._private.parameter import RayParams


class NodeWithoutDashboard(Node):
    def start_api_server(self, **_):
        """It asks clouds' metadata addresses where it is, even with usage reporting off."""


def main(folder, head=None):
    quick_to_miss_a_node = {"health_check_period_ms": 200, "health_check_timeout_ms": 1500}
    parameters = RayParams(
        gcs_address=head,
        node_ip_address="127.0.0.1",
        temp_dir=folder,
        num_cpus=2,
        num_gpus=0,
        object_store_memory=100 * 2**20,
        min_worker_port=0,
        max_worker_port=0,
        dashboard_agent_listen_port=0,
        no_monitor=True,
        include_log_monitor=False,
        _system_config=None if head else quick_to_miss_a_node,
    )
    node = NodeWithoutDashboard(parameters, head=not head, spawn_reaper=False)
    print(f"The head is at {node.gcs_address}.", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
