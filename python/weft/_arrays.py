"""The caller's arrays as spans, without a copy: NumPy's by the buffer protocol, and others by DLPack."""

import ctypes
import functools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calls import call, lock
from ._library import ffi, lib
from .context import Context
from .errors import ArgumentError


class Array(Protocol):
    """An array of NumPy, CuPy, PyTorch or another library with DLPack."""

    def __dlpack_device__(self) -> tuple[Any, int]: ...


A = TypeVar("A", bound=Array)
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Span = tuple[Any, int, int, int]

_FLOAT64 = np.dtype(np.float64)
_DLPACK_ON_GPU = {1: False, 2: True, 3: False, 13: True}  # host, CUDA, pinned and managed memory
_DLPACK_CODES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
_HOST, _DEVICE, _DOUBLES = lib.WEFT_MEMORY_HOST, lib.WEFT_MEMORY_DEVICE, lib.WEFT_FLOAT64
_TENSOR, _BYTES = ffi.typeof("dlpack_tensor *"), ffi.typeof("char[]")
_ALREADY_ORDERED, _LEGACY_STREAM = -1, 1

_open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@functools.cache
def _library_of(kind: type) -> Any:
    """PyTorch or CuPy, or None. Neither is imported for this."""
    for name, base in (("torch", "Tensor"), ("cupy", "ndarray")):
        if issubclass(kind, getattr(sys.modules.get(name), base, ())):
            return sys.modules[name]
    return None


def _current_stream(array: Any, device: int) -> tuple[int, object] | None:
    library = _library_of(array.__class__)
    if library is None:
        return None
    if library.__name__ == "torch":
        stream = library.cuda.current_stream(device)
        return stream.cuda_stream, stream
    stream = library.cuda.get_current_stream(device)
    return stream.ptr, stream


@functools.cache
def _name_type(code: int, bits: int) -> str:
    return f"{_DLPACK_CODES.get(code, 'type')}{bits}"


def empty_like(array: Any, length: int) -> Any:
    """A vector of the same library and device. For a library whose arrays may be immutable, it is NumPy's."""
    library = _library_of(array.__class__)
    if library is None:
        return np.empty(length)
    return library.empty_like(array, shape=length) if library.__name__ == "cupy" else array.new_empty(length)


def copy(context: Context, array: A, role: str) -> A:
    with Loan(context) as loan:
        source = loan.vector(array, role)
        result: A = empty_like(array, source[1])
        call(lib.weft_copy, context._handle, source, loan.vector(result, role, writes=True))
    return result


def to_host(context: Context, span: Any) -> Floats:
    result = np.empty(span.length)
    call(lib.weft_copy, context._handle, span, host_span(result))
    return result


@contextmanager
def device_vector(context: Context, kind: int, length: int) -> Iterator[Any]:
    span = ffi.new("weft_span *")
    call(lib.weft_allocate, context._handle, kind, length, span)
    try:
        yield span[0]
    finally:
        call(lib.weft_free, context._handle, span)


def host_span(array: Floats | Integers) -> Span:
    """For an array of the package's own making."""
    kind = lib.WEFT_FLOAT64 if array.dtype == _FLOAT64 else lib.WEFT_INT64
    return ffi.from_buffer(array), array.size, kind, lib.WEFT_MEMORY_HOST


def as_doubles(array: Floats) -> Any:
    return ffi.from_buffer("double[]", array)


def as_floats(values: ArrayLike, role: str) -> Floats:
    if np.iscomplexobj(values):
        raise TypeError(f"{role} cannot be complex")
    return np.require(values, np.float64, ["C", "A", "E"])


def as_indices(values: ArrayLike, role: str) -> Integers:
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{role} must be integers, not {array.dtype}")
    return np.require(array, np.int64, ["C", "A"])


@final
class Loan:
    """Holds arrays for the length of a call, and puts the context on the stream of the first that is on a GPU."""

    __slots__ = ("_capsules", "_context", "_has_stream", "_must_wait")

    def __init__(self, context: Context) -> None:
        self._context = context
        self._capsules: list[object] = []
        self._has_stream = self._must_wait = False

    def __enter__(self) -> "Loan":
        lock.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self._must_wait:
                self._context.synchronize()
        finally:
            lock.release()

    def vector(self, array: Any, role: str, writes: bool = False, length: int | None = None) -> Span:
        data, shape, kind, memory = self.block(array, role, writes)
        if kind != "float64":
            raise TypeError(f"{role} must be of float64, not {kind}")
        if len(shape) != 1:
            raise ArgumentError(f"{role} must have one dimension, not the shape {shape}")
        if length is not None and shape[0] != length:
            raise ArgumentError(f"{role} has {shape[0]} entries, and needs {length}")
        return data, shape[0], _DOUBLES, memory

    def block(self, array: Any, role: str, writes: bool) -> tuple[Any, tuple[int, ...], str, int]:
        """The data, shape, type and memory of a contiguous array."""
        if not isinstance(array, np.ndarray):
            return self._block_by_dlpack(array, role)
        flags = array.flags
        if not (flags.c_contiguous and flags.aligned):
            raise ArgumentError(f"{role} must be contiguous and aligned, and has the strides {array.strides}: copy it")
        if writes and not flags.writeable:
            raise ArgumentError(f"{role} is read-only")
        kind = "float64" if array.dtype is _FLOAT64 else str(array.dtype)
        return ffi.from_buffer(_BYTES, array), array.shape, kind, _HOST

    def _block_by_dlpack(self, array: Any, role: str) -> tuple[Any, tuple[int, ...], str, int]:
        if not hasattr(array, "__dlpack__"):
            raise TypeError(f"{role} must be an array of NumPy or with DLPack, not {type(array).__name__}")
        device_type, device = array.__dlpack_device__()
        on_gpu = _DLPACK_ON_GPU.get(device_type)
        if on_gpu is None or (on_gpu and device != self._context._gpu):
            place = f"cuda:{device}" if on_gpu else f"a device of DLPack's type {device_type}"
            raise ArgumentError(
                f"{role} is on {place}, but the context is on {self._context.device}: "
                "move the array, or choose the device with WEFT_DEVICE or weft.Context"
            )
        # The capsule is never marked as used, so it keeps the array alive and frees itself.
        capsule = array.__dlpack__(stream=self._order(array, device)) if on_gpu else array.__dlpack__()
        self._capsules.append(capsule)
        tensor = ffi.cast(_TENSOR, _open_capsule(capsule, b"dltensor"))
        rank, extents, strides, step = tensor.rank, tensor.shape, tensor.strides, 1
        shape: tuple[int, ...] = ()
        for axis in range(rank - 1, -1, -1):
            extent = extents[axis]
            if strides and extent > 1 and strides[axis] != step:
                raise ArgumentError(f"{role} must be contiguous, and has a stride of {strides[axis]}: copy it")
            shape, step = (extent, *shape), step * extent
        kind = _name_type(tensor.code, tensor.bits * tensor.lanes)
        return tensor.data + tensor.byte_offset, shape, kind, _DEVICE if on_gpu else _HOST

    def _order(self, array: object, device: int) -> int:
        """The stream that the array's library must order its work before."""
        stream = _current_stream(array, device)
        if stream and not self._has_stream:
            self._context._use_stream(*stream)
        self._has_stream = True
        if stream and stream[0] == self._context._stream[0]:
            return _ALREADY_ORDERED
        self._must_wait = True  # that library's later work would not follow Weft's
        return self._context._stream[0] or _LEGACY_STREAM
