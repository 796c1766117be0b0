"""Whole tables as Parquet with zstd level 3, by pyarrow: otherwise default options, one thread, in memory.

Arguments: `compress` or `decompress`, and a file of Arrow IPC; or `convert`, a Parquet file, and the IPC file to write.
"""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from protocol import Task, serve_requests


def write_parquet(table: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", compression_level=3)
    return sink.getvalue()


def read_parquet(file: pa.Buffer) -> pa.Table:
    """`ParquetFile` avoids the overhead of the dataset layer, through which `read_table` reads."""
    return pq.ParquetFile(pa.BufferReader(file), pre_buffer=False).read(use_threads=False)


def convert_to_arrow(parquet_path: str, arrow_path: str) -> Task:
    table = pq.ParquetFile(parquet_path).read().combine_chunks()
    with pa.ipc.new_stream(arrow_path, table.schema) as writer:
        writer.write_table(table)
    return table.nbytes, lambda: None


def serialize_values(table: pa.Table) -> str:
    """Unlike `Table.equals`, equality of the results treats NaN as equal to NaN."""
    return repr(table.to_pydict())


def prepare_task(operation: str, *paths: str) -> Task:
    if operation == "convert":
        return convert_to_arrow(*paths)
    table = pa.ipc.open_stream(Path(paths[0]).read_bytes()).read_all().combine_chunks()
    file = write_parquet(table)
    decoded = read_parquet(file)
    if not decoded.equals(table) and serialize_values(decoded) != serialize_values(table):
        raise ValueError("pyarrow read a table that differs from the input")
    return file.size, {"compress": lambda: write_parquet(table), "decompress": lambda: read_parquet(file)}[operation]


pa.set_cpu_count(1)
pa.set_io_thread_count(1)
serve_requests(prepare_task)
