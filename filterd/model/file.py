"""The model file: a signature, a format version, a SHA-256, and then compressed MessagePack."""

import hashlib
import os
import struct
import zlib
from pathlib import Path
from typing import Any, get_args, get_type_hints

import msgspec
import numpy as np

from filterd.errors import FilterdError
from filterd.model.model import Card, Model
from filterd.model.scorer import Scorer
from filterd.model.soundness import check_sound

FORMAT = 1
STARTER = Path(__file__).with_name("starter.model")

_SIGNATURE = b"filterd\n"
_HEADER = struct.Struct("<8sI32s")
_MOST_BYTES = 1 << 30


class _Stored(msgspec.Struct, array_like=True):
    shape: list[int]
    data: memoryview


class _Body(msgspec.Struct):
    card: Card
    values: dict[str, _Stored | int | float]


def _flatten(value: Any, kind: Any, name: str) -> dict[str, Any]:
    if kind in (int, float):
        return {name: kind(value)}
    if hasattr(kind, "__metadata__"):
        array = np.ascontiguousarray(value, get_args(kind)[1])
        return {name: _Stored(list(array.shape), memoryview(array.tobytes()))}
    fields = get_type_hints(kind, include_extras=True).items()
    return {
        key: leaf
        for field, hint in fields
        for key, leaf in _flatten(getattr(value, field), hint, f"{name}.{field}").items()
    }


def _rebuild(values: dict[str, Any], kind: Any, name: str) -> Any:
    if kind in (int, float):
        return msgspec.convert(values[name], kind)
    if hasattr(kind, "__metadata__"):
        _, dtype, dimensions = get_args(kind)
        stored = values[name]
        if not isinstance(stored, _Stored) or len(stored.shape) != dimensions:
            raise ValueError(f"{name} has the wrong shape")
        return np.frombuffer(stored.data, dtype).reshape(stored.shape).copy()
    fields = get_type_hints(kind, include_extras=True).items()
    return kind(*(_rebuild(values, hint, f"{name}.{field}") for field, hint in fields))


def encode_model(model: Model) -> bytes:
    body = msgspec.msgpack.encode(_Body(model.card, _flatten(model.scorer, Scorer, "scorer")))
    packed = zlib.compress(body, 4)
    return _HEADER.pack(_SIGNATURE, FORMAT, hashlib.sha256(packed).digest()) + packed


def decode_model(content: bytes) -> Model:
    """Raises FilterdError unless the kernels can safely run on what the bytes hold."""
    if len(content) < _HEADER.size or not content.startswith(_SIGNATURE):
        raise FilterdError("not a filterd model")
    _, version, checksum = _HEADER.unpack_from(content)
    if version > FORMAT:
        raise FilterdError(f"the model has format {version}, which needs a newer filterd")
    if version < FORMAT:
        raise FilterdError(f"the model has format {version}, which no release wrote")
    packed = memoryview(content)[_HEADER.size :]
    if hashlib.sha256(packed).digest() != checksum:
        raise FilterdError("the model is cut short or corrupt: its checksum does not match")
    try:
        unpacked = zlib.decompressobj().decompress(packed, _MOST_BYTES)
        body = msgspec.msgpack.decode(unpacked, type=_Body)
        scorer = _rebuild(body.values, Scorer, "scorer")
        check_sound(scorer, body.card)
    except (zlib.error, msgspec.DecodeError, KeyError, ValueError, RecursionError) as error:
        raise FilterdError(f"the model is malformed: {error}") from None
    return Model(scorer, body.card, checksum[:4].hex())


def read_model(path: str | os.PathLike[str] | None = None) -> Model:
    path = STARTER if path is None else Path(path)
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise FilterdError("not a filterd model: it is over 1 GiB")
        return decode_model(path.read_bytes())
    except OSError as error:
        raise FilterdError(f"{path}: cannot read the model: {error.strerror}") from None
    except FilterdError as error:
        raise FilterdError(f"{path}: {error}") from None


def write_model(model: Model, path: Path) -> Model:
    """Replace the file in one step, so a failure leaves the old one. Returns it as read back."""
    content = encode_model(model)
    written = decode_model(content)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise FilterdError(f"{path}: cannot write the model: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
    return written
