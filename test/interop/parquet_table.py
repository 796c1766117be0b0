"""A seeded table with nulls, which has a field of each type that Parquet holds."""

import datetime
import decimal
import random

import pyarrow as pa

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def generate_value(data_type):
    if random.random() < 0.15 or pa.types.is_null(data_type):
        return None
    if pa.types.is_dictionary(data_type):
        return random.choice(["red", "green", "blue"])
    if pa.types.is_struct(data_type):
        return {field.name: generate_value(field.type) for field in data_type}
    if pa.types.is_map(data_type):
        keys = {generate_value(data_type.key_type) for _ in range(random.randrange(4))} - {None}
        return [(key, generate_value(data_type.item_type)) for key in sorted(keys)]
    if pa.types.is_nested(data_type):
        item_count = getattr(data_type, "list_size", random.randrange(4))
        return [generate_value(data_type.value_type) for _ in range(item_count)]
    if pa.types.is_string(data_type) or pa.types.is_large_string(data_type):
        return random.choice(["", "__proto__", "é" * 20, f"key{random.randrange(500)}"])
    if pa.types.is_fixed_size_binary(data_type) or pa.types.is_binary(data_type):
        return random.randbytes(data_type.byte_width if pa.types.is_fixed_size_binary(data_type) else random.randrange(4))
    if pa.types.is_boolean(data_type):
        return random.random() < 0.5
    if pa.types.is_floating(data_type):
        return random.choice([-0.0, float("inf"), random.random()])
    if pa.types.is_decimal(data_type):
        limit = 10 ** random.randint(1, data_type.precision)
        return decimal.Decimal(f"{random.randrange(1 - limit, limit)}e-{data_type.scale}")
    if pa.types.is_date(data_type):
        return datetime.date.fromordinal(random.randrange(1, 3_000_000))
    if pa.types.is_time(data_type):
        return random.randrange(86_400 * TICKS_PER_SECOND[data_type.unit])
    if pa.types.is_temporal(data_type):
        return random.randrange(-(10**9) * TICKS_PER_SECOND[data_type.unit], 10**9 * TICKS_PER_SECOND[data_type.unit])
    bits = random.getrandbits(data_type.bit_width)
    return bits if pa.types.is_unsigned_integer(data_type) else bits - 2 ** (data_type.bit_width - 1)


zoned = pa.timestamp("us", "Asia/Tokyo")
record = pa.struct([("a.b", pa.list_(pa.string())), ("a", pa.struct([("b", zoned), ("c", pa.bool_())]))])
ALIASES = ["i1", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "bool", "string", "large_string", "binary", "null"]
TYPES = {
    **{name: pa.type_for_alias(name) for name in ALIASES},
    "fixed": pa.binary(3),
    "category": pa.dictionary(pa.int8(), pa.string()),
    "price": pa.decimal128(9, 2),
    "total": pa.decimal128(18, 0),
    "money": pa.decimal128(38, 10),
    "wide": pa.decimal256(76, 20),
    "date": pa.date32(),
    "time_ms": pa.time32("ms"),
    "time_ns": pa.time64("ns"),
    "duration": pa.duration("ms"),
    "naive": pa.timestamp("ns"),
    "record": record,
    "embedding": pa.list_(pa.float32(), 3),
    "nested": pa.list_(pa.large_list(record)),
    "string_keys": pa.map_(pa.string(), pa.list_(zoned)),
    "date_keys": pa.map_(pa.date32(), pa.map_(pa.int32(), pa.float64())),
}


def create_table(row_count):
    random.seed(1)
    generate_array = lambda data_type: pa.array([generate_value(data_type) for _ in range(row_count)], data_type)
    table = pa.table({name: generate_array(data_type) for name, data_type in TYPES.items()}, metadata={"origin": "test"})
    texts = pa.array([f'{{"n":{row % 9}}}' for row in range(row_count)], pa.json_())
    identifiers = pa.ExtensionArray.from_storage(pa.uuid(), generate_array(pa.binary(16)))
    numbered_field = pa.field("json", pa.json_(), nullable=False, metadata={"PARQUET:field_id": "7"})
    return table.append_column(numbered_field, texts).append_column("uuid", identifiers)
