"""Writes one table as Arrow, and as Parquet with each page version, codec and encoding of pyarrow.

Arguments: the output directory and the row count.
"""

import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from parquet_table import create_table

deltas = {name: "DELTA_BINARY_PACKED" for name in ["i1", "i4", "u4", "i8", "u8"]}
splits = {name: "BYTE_STREAM_SPLIT" for name in ["i4", "i8", "f2", "f4", "f8", "fixed"]}
variants = {
    **{codec: {"compression": codec} for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]},
    "plain": {"use_dictionary": False, "store_decimal_as_integer": True},
    "dictionary_fallback": {"dictionary_pagesize_limit": 200},
    "delta": {
        "use_dictionary": False,
        "column_encoding": {**deltas, "string": "DELTA_BYTE_ARRAY", "fixed": "DELTA_BYTE_ARRAY", "bool": "RLE"},
    },
    "split": {"use_dictionary": False, "column_encoding": {**splits, "string": "DELTA_LENGTH_BYTE_ARRAY"}},
}

if __name__ == "__main__":
    output_directory, table = Path(sys.argv[1]), create_table(int(sys.argv[2]))
    with pa.ipc.new_file(output_directory / "expected.arrow", table.schema) as writer:
        writer.write(table)
    for version in ["1.0", "2.0"]:
        for name, options in variants.items():
            pq.write_table(
                table,
                output_directory / f"{name}-{version}.parquet",
                data_page_version=version,
                data_page_size=500,
                write_batch_size=100,
                row_group_size=table.num_rows * 3 // 7,
                write_page_checksum=True,
                **options,
            )
