"""Parquet files of pyarrow, DuckDB and polars.

`write DIRECTORY` writes ENGINE.parquet with each, and ENGINE.arrow, which is what pyarrow reads from that file.
`check DIRECTORY` checks that each engine reads the same table from ENGINE.*.copy as from ENGINE.parquet.
"""

import sys
from pathlib import Path

import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq
from parquet_table import create_table

ROW_COUNT = 1000


def write_files(directory):
    table = create_table(ROW_COUNT)
    pq.write_table(table, directory / "pyarrow.parquet")
    pq.write_table(table.slice(0, 0), directory / "empty.parquet")
    portable_table = table.drop_columns(["wide", "f2", "null"])
    # polars annotates no extension type, so DuckDB would see a difference where the copy does.
    polars.from_arrow(portable_table.drop_columns(["json", "uuid"])).write_parquet(directory / "polars.parquet")
    # DuckDB writes no negative duration, and pyarrow cannot read its null arrays.
    duckdb.from_arrow(portable_table.drop_columns(["duration", "embedding"])).write_parquet(str(directory / "duckdb.parquet"))
    query = "SELECT to_months(i::INT) + to_milliseconds(i * 1001) AS span, ['a', 'b'][i % 3]::ENUM('a', 'b') AS label FROM range(50) t(i)"
    duckdb.sql(query).write_parquet(str(directory / "intervals.parquet"))
    for path in directory.glob("*.parquet"):
        stored = pq.ParquetFile(path).read().unify_dictionaries()
        with pa.ipc.new_file(path.with_suffix(".arrow"), stored.schema) as writer:
            writer.write(stored)


def decode_dictionaries(table):
    """The order of a dictionary's entries is not part of a value."""
    is_dictionary = pa.types.is_dictionary
    return table.cast(pa.schema([f.with_type(f.type.value_type) if is_dictionary(f.type) else f for f in table.schema]))


def check_with_pyarrow(original_path, copy_path):
    original, copy = pq.ParquetFile(original_path), pq.ParquetFile(copy_path, page_checksum_verification=True)
    expected, actual = original.read(), copy.read()
    actual.validate(full=True)
    assert actual.schema.equals(expected.schema), f"{actual.schema}\nexpected\n{expected.schema}"
    for name in expected.column_names:
        assert decode_dictionaries(actual.select([name])).equals(decode_dictionaries(expected.select([name]))), name
    if original_path.stem != "pyarrow":
        return
    assert actual.schema.metadata == expected.schema.metadata
    assert actual.schema.field("json").metadata == expected.schema.field("json").metadata
    for index in range(original.metadata.num_columns):
        chunks = [file.metadata.row_group(0).column(index) for file in [original, copy]]
        if chunks[0].statistics and chunks[0].physical_type == chunks[1].physical_type:
            bounds = [(c.statistics.min_raw, c.statistics.max_raw, c.statistics.null_count) for c in chunks]
            assert repr(bounds[0]) == repr(bounds[1]), f"{chunks[0].path_in_schema}: {bounds}"


def check_with_duckdb(original_path, copy_path):
    expected, actual = (duckdb.read_parquet(str(path)) for path in [original_path, copy_path])
    assert actual.columns == expected.columns
    for name, actual_type, expected_type in zip(actual.columns, actual.types, expected.types):
        assert actual_type == expected_type, f"{name} is {actual_type}, expected {expected_type}"
    assert actual.select("COLUMNS(*)::VARCHAR").fetchall() == expected.select("COLUMNS(*)::VARCHAR").fetchall()


def check_with_polars(original_path, copy_path):
    assert polars.read_parquet(copy_path).equals(polars.read_parquet(original_path))


def check_copies(directory):
    copy_paths = sorted(directory.glob("*.copy"))
    for copy_path in copy_paths:
        original_path = directory / f"{copy_path.name.split('.')[0]}.parquet"
        print(copy_path.name, file=sys.stderr)
        check_with_pyarrow(original_path, copy_path)
        check_with_duckdb(original_path, copy_path)
        if original_path.stem == "polars":
            check_with_polars(original_path, copy_path)
    print(len(copy_paths))


{"write": write_files, "check": check_copies}[sys.argv[1]](Path(sys.argv[2]))
