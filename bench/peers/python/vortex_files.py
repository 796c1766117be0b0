"""Vortex's default writer and its reader, on one thread.

Arguments: what to read the file into (`arrow` or `list`), an Arrow file of the table, and where to write Vortex's file.
"""

import os

import pyarrow as pa
import vortex
from protocol import Task, serve_requests


def prepare_task(target: str, source: str, path: str) -> Task:
    table = pa.ipc.open_file(source).read_all()
    vortex.io.write(table, path)

    # Memory-mapped, so that Vortex does not copy the file; lanepack reads its bytes from memory.
    def to_arrow():
        return vortex.open(path, memory_map=True, without_segment_cache=True).to_arrow().read_all()

    if not to_arrow().cast(table.schema).equals(table):
        raise ValueError("Vortex decoded values that differ from the input")
    return os.path.getsize(path), {"arrow": to_arrow, "list": lambda: to_arrow().to_pylist()}[target]


# The calling thread does all the work.
vortex.set_worker_threads(0)
pa.set_cpu_count(1)
serve_requests(prepare_task)
