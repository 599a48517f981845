"""Letting kafka-python read a record whose header name is not UTF-8.

Brokers accept such a name. The client's parser refuses the record for ever, and has no option.
"""

from typing import Any

from kafka.record import memory_records
from kafka.record.default_records import DefaultRecordBatch


class _Forgiving(bytearray):
    """Bytes whose slices always decode."""

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return _Forgiving(item) if isinstance(index, slice) else item

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


class _Batch(DefaultRecordBatch):  # type: ignore[misc]
    _buffer: bytearray

    def _read_msg(self) -> Any:
        try:
            return DefaultRecordBatch._read_msg(self)
        except UnicodeDecodeError:
            # The parser moves on only after a whole record, so it can simply try again.
            self._buffer = _Forgiving(self._buffer)
            return DefaultRecordBatch._read_msg(self)


def read_any_header_name() -> None:
    memory_records.DefaultRecordBatch = _Batch
