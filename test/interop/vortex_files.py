"""Vortex's side of vortex.test.js. Each command takes a directory, and Arrow files carry the values."""

import datetime
import operator
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import vortex
import vortex.expr as ve

COMPARISONS = {operator.eq: pc.equal, operator.lt: pc.less, operator.ge: pc.greater_equal}


def read_arrow(path):
    return pa.ipc.open_file(path).read_all()


def check_filters(file, values):
    """Vortex filters without decoding, which relies on invariants that decoding does not check."""
    valid = values.drop_null() if pa.types.is_integer(values.type) or values.type == pa.string() else []
    # Python cannot pass Vortex a literal of 2**63 or more.
    scalars = [pc.min(valid), valid[len(valid) // 2], pc.max(valid)] if len(valid) else []
    constants = [scalar.as_py() for scalar in scalars if not exceeds_int64(scalar.as_py())]
    for constant in constants:
        literal = ve.literal(vortex.DType.from_arrow(values.type), constant)
        for compare, arrow_compare in COMPARISONS.items():
            actual = len(file.scan(expr=compare(ve.column("x"), literal)).read_all())
            expected = pc.sum(arrow_compare(values, pa.scalar(constant, values.type)), min_count=0).as_py()
            if actual != expected:
                raise ValueError(f"{file.path}: {compare.__name__} {constant!r} matches {actual} rows, expected {expected}")
    return len(constants) * len(COMPARISONS)


def exceeds_int64(value):
    return isinstance(value, int) and value >= 2**63


def read_files(directory):
    """Decodes each Vortex file to an Arrow file with one field, named `value`."""
    for path in directory.glob("*.vortex"):
        try:
            table = pa.table({"value": vortex.open(str(path)).scan().read_all().to_arrow_array()})
        except Exception as error:
            raise ValueError(f"Vortex cannot read {path.name}") from error
        table.validate(full=True)
        with pa.ipc.new_file(path.with_suffix(".decoded"), table.schema) as writer:
            writer.write_table(table)


def filter_files(directory):
    """Prints how many filters were checked."""
    paths = directory.glob("*.vortex")
    print(sum(check_filters(vortex.open(str(path)), read_arrow(path.with_suffix(".arrow"))["x"]) for path in paths))


def write_files(directory, edition=None):
    """Writes each Arrow file with the default writer."""
    for path in directory.glob("*.arrow"):
        vortex.io.write(read_arrow(path), str(path.with_suffix(".vortex")), edition=edition)


def write_special_files(directory):
    """Writes the types and encodings that no lanepack column converts to."""
    days = [None if i % 7 == 3 else datetime.date(1969, 1, 1) + datetime.timedelta(i) for i in range(2000)]
    pairs = [None if i % 5 == 1 else [i, -i] for i in range(2000)]
    by_id = pa.array([[(i, "x")] for i in range(2000)], pa.map_(pa.int32(), pa.string()))
    table = {"day": days, "day64": pa.array(days, pa.date64()), "pair": pa.array(pairs, pa.list_(pa.int16(), 2))}
    vortex.io.write(pa.table({**table, "nothing": pa.nulls(2000), "byId": by_id}), str(directory / "special.vortex"))
    vortex.io.write(vortex.array(pa.array(range(0, 300_000, 3), pa.int32())), str(directory / "bare.vortex"))
    ids = pa.array([None if i % 3 == 1 else i.to_bytes(16) for i in range(2000)], pa.uuid())
    same_id = pa.array([b"0123456789abcdef"] * 2000, pa.uuid())
    table = {"id": ids, "sameId": same_id, "json": pa.array(["[]"] * 2000, pa.json_())}
    vortex.io.write(pa.table(table), str(directory / "extensions.vortex"))
    vortex.io.write(pa.table({"x": pa.array([-1], pa.duration("ms"))}), str(directory / "duration.vortex"), edition="unstable")
    compact = vortex.io.VortexWriteOptions.compact()
    compact.write(pa.table({"x": [i * i % 9973 + i * 1000 for i in range(20_000)]}), str(directory / "compact.vortex"))


COMMANDS = {"read": read_files, "filter": filter_files, "write": write_files, "special": write_special_files}
COMMANDS[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
