"""Reads Parquet. Its repeated values take almost no room, so its size is worked out before they are spelt out."""

from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...errors import InputError
from ..table import Reading
from .archives import damaged
from .frames import split_frame
from .limits import check_shape, check_unpacked
from .notes import quoted
from .raw import RawTable

_WIDTHS = {"BOOLEAN": 1, "INT64": 8, "DOUBLE": 8, "INT96": 12}


def is_parquet(data: bytes) -> bool:
    """Whether a file carries Parquet's mark."""
    # The byte after the mark tells it from a text whose first column is called PAR1.
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15")


def from_parquet(data: bytes, name: str, reading: Reading, progress: Callable[[float], None]) -> RawTable:
    """A Parquet file's columns of plain values, without lists, records or pandas' unnamed index."""
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        check_shape(name, file.metadata.num_rows, len(file.schema_arrow))
        nested = [field.name for field in file.schema_arrow if pa.types.is_nested(field.type)]
        index = [title for title in file.schema_arrow.names if title.startswith("__index_level_")]
        fields = [field for field in file.schema_arrow if field.name not in (*nested, *index)]
        if not fields or not file.metadata.num_rows:
            raise InputError(f"'{name}' has no rows of plain values. Choose a file with rows of data.")
        _check_size(data, name, file.metadata, fields)
        progress(0.2)
        stored = file.read(list(dict.fromkeys(field.name for field in fields)))
        stored.validate(full=True)
        frame = stored.replace_schema_metadata().to_pandas(date_as_object=False, integer_object_nulls=True)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise damaged(name) from None
    progress(0.5)
    table = split_frame(frame, reading)
    progress(1.0)
    notes = [f"Left out {quoted(nested, 12)}, whose cells hold lists or records."] if nested else []
    if index:
        notes.append("Left out the unnamed index that pandas stored.")
    return replace(table, notes=tuple(notes))


def _check_size(data: bytes, name: str, metadata: pq.FileMetaData, fields: list[pa.Field]) -> None:
    """Refuses a file whose values would be past the limit once each repeated one was spelt out."""
    check_unpacked(sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups)), name)
    texts = {column.path for column in metadata.schema if column.physical_type == "BYTE_ARRAY"}
    widths = {column.path: max(column.length, _WIDTHS.get(column.physical_type, 4)) for column in metadata.schema}
    size = metadata.num_rows * sum(widths.get(field.name, 8) for field in fields)
    check_unpacked(size, name)
    if not (names := [field.name for field in fields if field.name in texts]):
        return
    file = pq.ParquetFile(pa.BufferReader(data), metadata=metadata, read_dictionary=names)
    for title in names:
        for group in range(metadata.num_row_groups):
            for chunk in file.read_row_group(group, [title]).column(0).chunks:
                if isinstance(chunk, pa.DictionaryArray):
                    size += pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices), min_count=0).as_py()
            check_unpacked(size, name)
