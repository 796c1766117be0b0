"""Writes the Parquet files of command.test.js into a directory."""

import datetime
import sys
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

point = pa.struct([("x", pa.int16()), ("tags", pa.list_(pa.string()))])
table = pa.table(
    {
        "small": pa.array([-128, None, 127], pa.int8()),
        "unsigned": pa.array([2**32 - 1, None, 0], pa.uint32()),
        "large": pa.array([2**64 - 1, None, 0], pa.uint64()),
        "real": pa.array([0.5, None, -0.0], pa.float32()),
        "flag": [True, None, False],
        "text": ["\ufeffé", None, ""],
        "data": [b"\xff", None, b""],
        "day": [datetime.date(1969, 12, 31), None, datetime.date(2024, 2, 29)],
        "at": pa.array([1700000000123456789, None, -1], pa.timestamp("ns", "UTC")),
        "price": pa.array([Decimal("0.30"), None, Decimal("-1.05")], pa.decimal128(9, 2)),
        "money": pa.array([Decimal("12345678901234567890.12"), None, Decimal("-0.05")], pa.decimal128(30, 2)),
        "list": pa.array([[[1, None], None, []], None, []], pa.list_(pa.list_(pa.int32()))),
        "point": pa.array([{"x": 1, "tags": ["a"]}, None, {"x": None, "tags": None}], point),
        "points": pa.array([[{"x": 1, "tags": []}, None], None, []], pa.list_(point)),
        "map": pa.array([[("a", 1), ("b", None)], None, []], pa.map_(pa.string(), pa.int32())),
    }
)
output_directory = Path(sys.argv[1])
for codec in ["snappy", "zstd", "gzip"]:
    pq.write_table(table, output_directory / f"{codec}.parquet", compression=codec, row_group_size=2 if codec == "zstd" else 3)
pq.write_table(table.slice(0, 0), output_directory / "empty.parquet")
required = pa.schema([pa.field("n", pa.int64(), nullable=False)])
pq.write_table(pa.table({"n": range(300_000)}, required), output_directory / "long.parquet", row_group_size=100_000)
