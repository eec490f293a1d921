"""A version's columns as Arrow's, from which delta-rs takes Delta's."""

import pyarrow as pa

from datanotes.delta.source import Row, Version

# Any other type is a string.
TYPES = {
    "integer": pa.int64(),
    "number": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "datetime": pa.timestamp("us", "UTC"),
}


def schema_of(version: Version) -> pa.Schema:
    def type_of(column: dict[str, str]) -> pa.DataType:
        if column["type"] == "list":
            return pa.list_(TYPES.get(column["items"], pa.string()))
        return TYPES.get(column["type"], pa.string())

    return pa.schema([(column["name"], type_of(column)) for column in version.columns])


def only_adds(old: pa.Schema, new: pa.Schema) -> bool:
    """Whether Delta can go from one to the other without writing every row again."""
    kept = all(
        field.name in new.names and new.field(field.name).type == field.type for field in old
    )
    return kept and bool(old.names[:2] == new.names[:2])


def with_times_as_text(schema: pa.Schema) -> pa.Schema:
    def as_text(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_list(kind):
            return pa.list_(as_text(kind.value_type))
        return pa.string() if pa.types.is_temporal(kind) else kind

    return pa.schema([(field.name, as_text(field.type)) for field in schema])


def to_arrow(rows: list[Row], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_pylist(rows, with_times_as_text(schema)).cast(schema)


def to_rows(table: pa.Table) -> list[Row]:
    """With times as text, since Python's own types do not hold every year."""
    return list(table.cast(with_times_as_text(table.schema)).to_pylist())
