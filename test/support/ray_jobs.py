"""Jobs for a cluster's workers, which import them from here."""

import os
import signal
import time


def meet(folder, name):
    """Ends only once another has begun too. Returns the node that it ran on."""
    import ray

    (folder / f"{name}.here").touch()
    while len(list(folder.glob("*.here"))) < 2:
        time.sleep(0.05)
    return ray.get_runtime_context().get_node_id()


def die_once(mark):
    if not mark.exists():
        mark.write_text(str(os.getpid()))
        os.kill(os.getpid(), signal.SIGKILL)
    return os.getpid()
