"""Each default report on one core, on two, and on a Dask cluster that loses one of its two workers midway.

The run on one core also compiles every kernel afresh, as the first run after installing does.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil
from distributed import Client, LocalCluster

from cancerhet.reporting.catalogue import report_names
from cancerhet.reporting.runner import run_report


def tables(name, scheduler=None, **given):
    with TemporaryDirectory() as out:
        run_report(name, {"out": out, **given}, scheduler=scheduler, progress=False)
        return {path.name: path.read_bytes() for path in Path(out, "tables").iterdir()}


def on_a_failing_cluster(name):
    """The tables, the number of Dask tasks, and whether a worker was killed while it had work."""
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": quiet, "silence_logs": 100}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        worker, pid = client.run(lambda: psutil.Process().pid).popitem()
        running, killed = thread.submit(tables, name, cluster.scheduler_address), False
        while not (running.done() or killed):
            time.sleep(0.05)
            if client.has_what()[worker] and client.processing()[worker]:
                psutil.Process(pid).kill()
                killed = True
        return running.result(), cluster.scheduler.n_tasks, killed


def compare(name):
    with TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        alone = tables(name, jobs=1)
    together = tables(name, jobs=2)
    spread, tasks, killed = on_a_failing_cluster(name)
    return {
        "report": name,
        "tables": len(alone),
        "identical on two cores": sum(alone[table] == together.get(table) for table in alone),
        "identical on Dask": sum(alone[table] == spread.get(table) for table in alone),
        "Dask tasks": tasks,
        "worker killed": killed,
    }


def run():
    yield from map(compare, report_names())
