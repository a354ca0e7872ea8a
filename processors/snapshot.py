"""Engine state as msgpack, NumPy arrays included."""

from typing import Any

import numpy as np
from msgspec import msgpack

from ..models.errors import PitchwireError


class SnapshotMismatch(PitchwireError):
    """The snapshot is damaged, or was taken with another engine version, model or set of processors."""


def pack(state: object) -> bytes:
    return msgpack.encode(state, enc_hook=_from_array)


def unpack(data: bytes, kind: Any) -> Any:
    return msgpack.decode(data, type=kind, dec_hook=_to_array)


def _from_array(array: np.ndarray | np.generic) -> object:
    if isinstance(array, np.generic):
        return array.item()
    return array.dtype.str, array.shape, array.tobytes()


def _to_array(_: type, packed: tuple[str, list[int], bytes]) -> np.ndarray:
    dtype, shape, data = packed
    return np.frombuffer(data, dtype).reshape(shape).copy()
