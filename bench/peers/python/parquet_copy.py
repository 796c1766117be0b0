"""Writes a table as Parquet with pyarrow's default options.

Arguments: a Parquet file, the file to write, and a codec. zstd has level 3, as in lanepack.
"""

import pyarrow.parquet as pq
from protocol import Task, serve_requests


def copy_table(input_path: str, output_path: str, codec: str) -> Task:
    table = pq.ParquetFile(input_path).read()
    pq.write_table(table, output_path, compression=codec, compression_level=3 if codec == "zstd" else None)
    return table.nbytes, lambda: None


serve_requests(copy_table)
