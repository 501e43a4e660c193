"""Where jobs run: in this process, in earlier_children on this machine, or on a Ray cluster."""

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
_MAX_RETRIES = 5  # Of a job whose worker or node died. A job that kills its own worker must not run for ever.


def in_process(jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
    return enumerate(job() for job in jobs)


@contextmanager
def start_workers(ray: str = "", processes: int = 1) -> Iterator[Workers]:
    """The workers of the Ray cluster at the address `ray`, or else a pool of `processes` on this machine.

    The address `local` starts a Ray on this machine.
    """
    if ray:
        with _ray_connection(ray):
            yield _on_ray
    elif processes == 1:
        yield in_process
    else:
        earlier_children = set(multiprocessing.active_children())
        with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
            try:
                yield partial(_on_pool, pool)
            except BaseException:
                # Leaving the pool would otherwise wait for every job, which may take hours.
                for child in set(multiprocessing.active_children()) - earlier_children:
                    child.kill()
                raise


def _on_pool(pool: ProcessPoolExecutor, jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
    pending = {pool.submit(job): index for index, job in enumerate(jobs)}
    return ((pending[future], future.result()) for future in as_completed(pending))


def _call(job: Callable[[], T]) -> T:
    return job()


def _on_ray(jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
    import ray

    call: Any = ray.remote(num_cpus=1, max_retries=_MAX_RETRIES)(_call)
    pending = {call.remote(job): index for index, job in enumerate(jobs)}
    while pending:
        (done,), _ = ray.wait(list(pending))
        try:
            yield pending.pop(done), ray.get(done)
        except ray.exceptions.RayTaskError as error:
            if isinstance(error.cause, InputError):  # The user gets its message, without Ray's traceback.
                raise error.cause from None
            raise


def private_ray_environment(home: Path) -> dict[str, str]:
    """The environment of a Ray that stays on loopback and reports nothing.

    Even with statistics off, a head node posts that they are off, unless it has nowhere to post to. And it asks
    the clouds' metadata services where it is, unless its home folder has a cluster file.
    """
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(home),
        # These two would otherwise move with the home folder.
        "XDG_CACHE_HOME": str(platformdirs.user_cache_path()),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "nowhere",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, this makes Ray take loopback as the node's address.
    }


@contextmanager
def _ray_connection(address: str) -> Iterator[None]:
    with ExitStack() as cleanup:
        original_environment = dict(os.environ)
        if address == LOCAL_RAY:
            home = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="auv")))
            os.environ |= private_ray_environment(home)
        try:
            import ray

            options = {"include_dashboard": False} if address == LOCAL_RAY else {}
            ray.init(address, logging_level="warning", log_to_driver=False, **options)  # type: ignore[arg-type]
        except (ConnectionError, ValueError) as error:
            raise InputError(f"--ray {address}: no cluster answers ({str(error).splitlines()[0]})") from None
        finally:
            os.environ.clear()
            os.environ |= original_environment
        cleanup.callback(ray.shutdown)
        yield
