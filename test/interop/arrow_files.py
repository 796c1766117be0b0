"""pyarrow's side of arrow.test.js. Each command takes a directory."""

import datetime
import decimal
import json
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.feather


def read(path):
    table = pa.ipc.open_file(path).read_all()
    table.validate(full=True)
    return table


def write(table, path, **options):
    with pa.ipc.new_file(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=50_000)


def copy(directory):
    """Validates each file, and writes its rows again from buffers of pyarrow's own, the last row first."""
    for i, path in enumerate(sorted(directory.glob("*.arrow"))):
        table = read(path)
        backwards = table.take(pa.array(range(len(table) - 1, -1, -1), pa.int32())) if table.num_columns else table
        write(backwards, path.with_suffix(".copy"), compression=[None, "lz4", "zstd"][i % 3])


def show(directory):
    table = read(directory / "table.arrow")
    print(json.dumps({"schema": [f"{f.name}: {f.type}" for f in table.schema], "rows": table.to_pylist()}, default=str))


def make(directory):
    """Writes the layouts that the JS libraries cannot build, and prints the values."""

    def rows(value):
        return [None if i % 5 == 2 else value(i) for i in range(200)]

    texts, lists = rows(lambda i: "é" * (i % 17)), rows(lambda i: list(range(i % 4)))
    overlapping = pa.ListViewArray.from_arrays([i * 7 % 5 for i in range(200)], [i % 3 for i in range(200)], range(8))
    table = pa.table(
        {
            "view": pa.array(texts, pa.string_view()),
            "large": pa.array(texts, pa.large_string()),
            "listView": pa.array(lists, pa.large_list_view(pa.int16())),
            "overlapping": overlapping,
            "runs": pa.RunEndEncodedArray.from_arrays([10, 150, 200], ["a", None, "b"]),
            "nested": pa.array(rows(lambda i: [{"k": f"{i % 3}"}]), pa.list_(pa.struct([("k", pa.dictionary(pa.int8(), pa.string()))]))),
            "day": pa.array(rows(lambda i: datetime.date(1969, 12, 1) + datetime.timedelta(i))),
        }
    ).slice(3)
    pyarrow.feather.write_feather(table, directory / "table.feather")
    with pa.ipc.new_stream(directory / "table.arrows", table.schema) as writer:
        writer.write_table(table, max_chunksize=31)
    print(json.dumps(table.to_pylist(), default=lambda day: f"{day}T00:00:00.000Z"))


def dictionaries(directory):
    """A stream that adds to its dictionary and then replaces it."""
    chunks = [([1, 0], ["a", "b"]), ([2, 0], ["a", "b", "c"]), ([0], ["z"])]
    batches = [pa.record_batch({"x": pa.DictionaryArray.from_arrays(*chunk)}) for chunk in chunks]
    options = pa.ipc.IpcWriteOptions(emit_dictionary_deltas=True)
    with pa.ipc.new_stream(directory / "table.arrows", batches[0].schema, options=options) as writer:
        for batch in batches:
            writer.write_batch(batch)


def create_typed_table():
    """A column of each type that a lanepack type does not fully describe."""

    def column(arrow_type, value=lambda i: i):
        return pa.array([None if i % 5 == 2 else value(i) for i in range(300)], arrow_type)

    def cents(i):
        return decimal.Decimal(150 - i) / 100

    codes = column(pa.int8(), lambda i: 2 - i % 3)
    tensors = pa.ExtensionArray.from_storage(pa.fixed_shape_tensor(pa.int16(), [2, 2]), column(pa.list_(pa.int16(), 4), lambda i: [i] * 4))
    columns = [
        *(column(create(9, 2), cents) for create in [pa.decimal32, pa.decimal64, pa.decimal128, pa.decimal256]),
        column(pa.decimal256(76, 0), lambda i: (-1) ** i * (10**76 - 1 - i)),
        *(column(arrow_type) for arrow_type in [pa.date32(), pa.time32("s"), pa.time64("ns"), pa.duration("s"), pa.timestamp("us", "Asia/Tokyo")]),
        column(pa.date64(), lambda i: 86_400_000 * i),
        column(pa.int16()).cast(pa.float32()).cast(pa.float16()),
        column(pa.month_day_nano_interval(), lambda i: (i, -i, 2**60 + i)),
        *(column(arrow_type, lambda i: "é" * (i % 9)) for arrow_type in [pa.string_view(), pa.large_string(), pa.binary_view(), pa.large_binary()]),
        *(column(create(pa.field("element", pa.int8())), lambda i: [1] * (i % 3)) for create in [pa.large_list, pa.list_view, pa.large_list_view]),
        column(pa.map_(pa.date32(), pa.string(), keys_sorted=True), lambda i: [(i, "a"), (i + 1, None)]),
        column(pa.uuid(), lambda i: i.to_bytes(16)),
        tensors,
        pa.DictionaryArray.from_arrays(codes, ["low", "medium", "high"], ordered=True),
        pa.DictionaryArray.from_arrays(codes, [10.5, 20.5, 30.5]),
        pa.DictionaryArray.from_arrays(column(pa.uint16(), lambda i: min(i, 1)), [{"a": [1]}, {"a": None}]),
        pa.RunEndEncodedArray.from_arrays(pa.array([10, 150, 300], pa.int16()), ["a", None, "b"]),
        pa.UnionArray.from_sparse(pa.array([5, 9] * 150, pa.int8()), [column(pa.int16()), column(pa.float64())], ["a", "b"], [5, 9]),
    ]
    fields = [pa.field(f"f{i // 2}", array.type, metadata={"index": str(i)}) for i, array in enumerate(columns)]
    return pa.table(columns, pa.schema(fields, {"text": "é", "binary": b"\xff\x80"}))


def typed(directory):
    write(create_typed_table(), directory / "typed.arrow")


def compare(directory):
    """Prints the name of each copy that equals the typed table, with its metadata."""
    expected = create_typed_table()
    for path in sorted(directory.glob("*.copy")):
        actual = read(path)
        for i, field in enumerate(expected.schema):
            if not actual.field(i).equals(field, check_metadata=True) or not actual.column(i).equals(expected.column(i)):
                raise ValueError(f"{path.name}: column {i} is {actual.column(i)}, expected {expected.column(i)}")
        if actual.schema.metadata == expected.schema.metadata:
            print(path.stem)


COMMANDS = [copy, show, make, dictionaries, typed, compare]
{command.__name__: command for command in COMMANDS}[sys.argv[1]](Path(sys.argv[2]))
