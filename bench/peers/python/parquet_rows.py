"""Nested rows as Parquet with snappy, by pyarrow with its default options. Argument: a file that holds a JSON array."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from protocol import Task, serve_requests


def prepare_task(path: str) -> Task:
    table = pa.Table.from_struct_array(pa.array(json.loads(Path(path).read_bytes())))

    def write_parquet() -> pa.Buffer:
        sink = pa.BufferOutputStream()
        pq.write_table(table, sink, compression="snappy")
        return sink.getvalue()

    file = write_parquet()
    if pq.read_table(pa.BufferReader(file)).to_pylist() != table.to_pylist():
        raise ValueError("pyarrow read rows that differ from the input")
    return file.size, write_parquet


serve_requests(prepare_task)
