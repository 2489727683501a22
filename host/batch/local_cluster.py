"""The cluster that ``--workers`` starts. Dask runs whatever it is sent, so it admits no others."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import dask.config
from distributed import Nanny, Scheduler, Security, SpecCluster, Worker

LOOPBACK = "127.0.0.1"


class WithoutHttp:
    """Dask has no setting for this: with no dashboard, it still serves logs and figures to all."""

    def start_http_server(self, *arguments: object, **options: object) -> None:
        pass


class SchedulerWithoutHttp(WithoutHttp, Scheduler):
    pass


class WorkerWithoutHttp(WithoutHttp, Worker):
    pass


@contextmanager
def local_cluster(workers: int) -> Iterator[SpecCluster]:
    """Every port is on the loopback address, and demands a key that is made for this cluster."""
    security = Security.temporary()
    # One of Dask's usual extensions would keep a note of every piece to the end of the run.
    common = {"host": LOOPBACK, "protocol": "tls", "security": security, "extensions": {}}
    scheduler = {"cls": SchedulerWithoutHttp, "options": common | {"port": 0, "dashboard": False}}
    worker_options = {
        "worker_class": WorkerWithoutHttp,
        "nthreads": 1,
        "memory_limit": 0,
        "silence_logs": logging.CRITICAL,
    }
    nanny = {"cls": Nanny, "options": common | worker_options}
    with (
        # Dask imports from its scratch folder, which by default lies where any user can write.
        tempfile.TemporaryDirectory(prefix="bellrook-") as scratch,
        dask.config.set(temporary_directory=scratch),
        SpecCluster(
            workers=dict.fromkeys(range(workers), nanny),
            scheduler=scheduler,
            security=security,
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster
