"""Runs learning's jobs on a Ray cluster, which retries the jobs of a node that is lost."""

import contextlib
import os
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from plyground_agents.learning.workers import ParallelMap
from plyground_common.errors import HostError
from plyground_games import Game
from plyground_games.catalogue import rules_files
from plyground_server.launch.probe import code_digest
from plyground_server.launch.ray.connection import OTHER_VERSION, check_address, connect
from plyground_server.launch.workspace import write_files


@contextlib.contextmanager
def ray_workers(address: str, game: Game[Any]) -> Iterator[ParallelMap]:
    check_address(address)
    connect(address)
    import ray

    def map_on_cluster(work: Callable[[Any], Any], jobs: Iterable[Any]) -> Iterator[Any]:
        results = [task.remote(digest, rules, pickle.dumps((work, job))) for job in jobs]
        return (pickle.loads(ray.get(result)) for result in results)

    try:
        task, digest, rules = ray.remote(num_cpus=1)(_run_job), code_digest(), rules_files(game)
        yield map_on_cluster
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", error)
        raise HostError(f"A job failed on the cluster: {cause} Run it again to resume.") from None
    finally:
        ray.shutdown()


def _run_job(digest: str, rules: dict[str, bytes], job: bytes) -> bytes:
    """The job stays pickled until the rules are installed, since unpickling it loads its game."""
    if digest != code_digest():
        raise HostError(OTHER_VERSION)
    if rules:
        os.environ["XDG_DATA_HOME"] = _data_folder().name
        write_files(rules, Path(_data_folder().name))
    work, argument = pickle.loads(job)
    return pickle.dumps(work(argument))


@cache
def _data_folder() -> tempfile.TemporaryDirectory[str]:
    """The folder lasts as long as the worker, whose rules may read their data in any job."""
    return tempfile.TemporaryDirectory(prefix="plyground-")
