"""Where jobs run: in this process, in others on this machine, or on a Ray cluster."""

import multiprocessing
import os
import site
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from auv_core.errors import InputError

T = TypeVar("T")

# Runs jobs, which must pickle, and yields the index and the result of each as it finishes.
Workers = Callable[[Sequence[Callable[[], Any]]], Iterator[tuple[int, Any]]]

LOCAL_RAY = "local"
_RETRIES = 5  # of a job whose worker or node died


def in_process(jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
    return enumerate(job() for job in jobs)


@contextmanager
def start_workers(ray: str = "", processes: int = 1) -> Iterator[Workers]:
    """Ray's if given its address, or `local` for a Ray of this machine's own; else so many processes."""
    if ray:
        with _connected(ray):
            yield _on_ray
    elif processes == 1:
        yield in_process
    else:
        others = set(multiprocessing.active_children())
        with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
            try:
                yield partial(_on_pool, pool)
            except BaseException:  # or leaving would wait for every job, which may be hours
                for child in set(multiprocessing.active_children()) - others:
                    child.kill()
                raise


def _on_pool(pool: ProcessPoolExecutor, jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
    pending = {pool.submit(job): index for index, job in enumerate(jobs)}
    return ((pending[each], each.result()) for each in as_completed(pending))


def _call(job: Callable[[], T]) -> T:
    return job()


def _on_ray(jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
    import ray

    call: Any = ray.remote(num_cpus=1, max_retries=_RETRIES)(_call)
    pending = {call.remote(job): index for index, job in enumerate(jobs)}
    while pending:
        (done,), _ = ray.wait(list(pending))
        try:
            yield pending.pop(done), ray.get(done)
        except ray.exceptions.RayTaskError as error:
            raise (error.cause if isinstance(error.cause, InputError) else error) from None


def private_ray(home: Path) -> dict[str, str]:
    """The environment of a Ray that stays on loopback and reports nothing.

    Even with statistics off, a head node posts that they are off, unless it has nowhere to post to. And it asks
    the clouds' metadata services where it is, unless its home folder has a cluster file.
    """
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    kept = {"XDG_CACHE_HOME": str(platformdirs.user_cache_path()), "PYTHONUSERBASE": site.getuserbase()}
    silent = {"HOME": str(home), "RAY_USAGE_STATS_ENABLED": "0", "RAY_USAGE_STATS_REPORT_URL": "nowhere"}
    return kept | silent | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@contextmanager
def _connected(address: str) -> Iterator[None]:
    with ExitStack() as cleanup:
        before = dict(os.environ)
        if address == LOCAL_RAY:
            os.environ |= private_ray(Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="auv"))))
        try:
            import ray

            own = {"include_dashboard": False} if address == LOCAL_RAY else {}
            ray.init(address, logging_level="warning", log_to_driver=False, **own)  # type: ignore[arg-type]
        except (ConnectionError, ValueError) as error:
            raise InputError(f"--ray {address}: no cluster answers ({str(error).splitlines()[0]})") from None
        finally:
            os.environ.clear()
            os.environ |= before
        cleanup.callback(ray.shutdown)
        yield
