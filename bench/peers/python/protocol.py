"""The peer's side of the line protocol that bench/peers/process.ts describes."""

import sys
from collections.abc import Callable
from timeit import timeit

Task = tuple[int, Callable[[], object]]
"""The size of the peer's encoded form, and the function to time."""


def serve_requests(prepare_task: Callable[..., Task]) -> None:
    """Handles requests until standard input closes. `prepare_task` raises if the peer's result is incorrect."""
    tasks: list[Callable[[], object]] = []
    for line in sys.stdin:
        match line.rstrip("\n").split("\t"):
            case ["prepare", *arguments]:
                size, run = prepare_task(*arguments)
                print(len(tasks), size, sep="\t", flush=True)
                tasks.append(run)
            case ["time", task_id, call_count]:
                print(timeit(tasks[int(task_id)], number=int(call_count)), flush=True)
            case _:
                raise ValueError(f"unknown request: {line}")
