"""The caller's arrays as spans, without a copy: NumPy's by the buffer protocol, and others by DLPack."""

import ctypes
import functools
import math
import struct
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
_DLPACK_CODES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
_HOST, _DEVICE, _DOUBLES = lib.WEFT_MEMORY_HOST, lib.WEFT_MEMORY_DEVICE, lib.WEFT_FLOAT64
_TENSOR, _BYTES = ffi.typeof("dlpack_tensor *"), ffi.typeof("char[]")
_DLPACK_MEMORY = {1: _HOST, 2: _DEVICE, 3: _HOST, 13: _DEVICE}  # the last two are pinned and managed
_RANK_AND_TYPE = struct.Struct("=iBBH")  # the type is a code, bits and lanes
_VECTOR_OF_DOUBLES = int.from_bytes(_RANK_AND_TYPE.pack(1, 2, 64, 1), sys.byteorder)
_ALREADY_ORDERED, _LEGACY_STREAM = -1, 1

_from_buffer, _cast = ffi.from_buffer, ffi.cast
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


def _is_plain_tensor(torch: Any, tensor: Any, gpu: int | None) -> bool:
    """Whether it would pass the checks of __dlpack__, which take longer than the rest of a small call."""
    return (
        tensor.__class__ is torch.Tensor
        and tensor.is_cuda
        and tensor.get_device() == gpu
        and tensor.layout is torch.strided
        and not tensor.is_conj()
    )


def needs_derivative(torch: Any, tensor: Any) -> bool:
    """In reverse mode or in forward mode."""
    forward = torch.autograd.forward_ad
    may_be_dual = getattr(forward, "_current_level", 0) >= 0  # which is quicker to ask
    return bool(tensor.requires_grad or (may_be_dual and forward.unpack_dual(tensor).tangent is not None))


def _admit_tensor(torch: Any, tensor: Any, role: str, writes: bool) -> Any:
    """The tensor to export, after seeing to what DLPack cannot tell either side."""
    if needs_derivative(torch, tensor):
        raise ArgumentError(
            f"{role} needs a derivative, which this call would lose: "
            "use apply, solve or newton of weft.torch, or detach() to do without"
        )
    if tensor.is_neg():
        raise ArgumentError(f"{role} is a negated view, which DLPack cannot tell: use resolve_neg()")
    if tensor._is_zerotensor():  # a gradient that has no memory
        if writes:
            raise ArgumentError(f"{role} is read-only")
        return torch.zeros(tensor.shape, dtype=tensor.dtype, device=tensor.device)
    if writes and not tensor.is_inference():
        torch.autograd.graph.increment_version(tensor)  # so that a backward pass that saved it raises
    return tensor


def empty_like(array: Any, length: int) -> Any:
    """A vector of the same library and device. For a library whose arrays may be immutable, it is NumPy's."""
    library = _library_of(array.__class__)
    if library is None:
        return np.empty(length)
    return library.empty_like(array, shape=length) if library.__name__ == "cupy" else array.new_empty(length)


def copy(context: Context, array: A, role: str) -> A:
    with lock, Loan(context) as loan:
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
    """Holds arrays for the length of a call, and puts the context on the stream of the first that is on a GPU.

    Take the lock first, by `with`: only there can Ctrl-C not come between taking it and the promise to release it.
    """

    __slots__ = ("_capsules", "_context", "_library", "_must_wait")

    def __init__(self, context: Context) -> None:
        self._context = context
        self._capsules: list[object] = []
        self._library: object = None  # whose current stream the context is on
        self._must_wait = False

    def __enter__(self) -> "Loan":
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        if self._must_wait:
            self._context.synchronize()

    def vector(self, array: Any, role: str, writes: bool = False) -> Span:
        """The usual cases come first, since this is most of the cost of a small call."""
        if isinstance(array, np.ndarray):
            if array.dtype is _FLOAT64 and array.ndim == 1 and array.flags.carray:
                return _from_buffer(_BYTES, array), len(array), _DOUBLES, _HOST
        else:
            tensor, memory = self._export(array, role, writes)
            strides = tensor.strides
            if tensor.rank_and_type == _VECTOR_OF_DOUBLES and (not strides or strides[0] == 1):
                return tensor.data + tensor.byte_offset, tensor.shape[0], _DOUBLES, memory
        data, shape, kind, memory = self.block(array, role, writes)
        if kind != "float64":
            raise TypeError(f"{role} must be of float64, not {kind}")
        if len(shape) != 1:
            raise ArgumentError(f"{role} must have one dimension, not the shape {shape}")
        return data, shape[0], _DOUBLES, memory

    def vector_of(self, length: int, array: Any, role: str) -> Span:
        span = self.vector(array, role)
        if span[1] != length:
            raise ArgumentError(f"{role} has {span[1]} entries, and needs {length}")
        return span

    def block(self, array: Any, role: str, writes: bool) -> tuple[Any, tuple[int, ...], str, int]:
        """The data, shape, type and memory of a contiguous array."""
        if isinstance(array, np.ndarray):
            if not (array.flags.c_contiguous and array.flags.aligned):
                raise ArgumentError(f"{role} must be contiguous and aligned, but has the strides {array.strides}")
            if writes and not array.flags.writeable:
                raise ArgumentError(f"{role} is read-only")
            return _from_buffer(_BYTES, array), array.shape, str(array.dtype), _HOST
        tensor, memory = self._export(array, role, writes)
        rank, code, bits, lanes = _RANK_AND_TYPE.unpack(tensor.rank_and_type.to_bytes(8, sys.byteorder))
        shape = tuple(tensor.shape[axis] for axis in range(rank))
        for axis in range(rank if tensor.strides and 0 not in shape else 0):
            if shape[axis] > 1 and tensor.strides[axis] != math.prod(shape[axis + 1 :]):
                raise ArgumentError(f"{role} must be contiguous, but has a stride of {tensor.strides[axis]}")
        return tensor.data + tensor.byte_offset, shape, f"{_DLPACK_CODES.get(code, 'type')}{bits * lanes}", memory

    def _export(self, array: Any, role: str, writes: bool) -> tuple[Any, int]:
        library, gpu = _library_of(array.__class__), self._context._gpu
        is_torch = library is not None and library.__name__ == "torch"
        if is_torch:
            array = _admit_tensor(library, array, role, writes)
        if is_torch and _is_plain_tensor(library, array, gpu) and self._order(library) == _ALREADY_ORDERED:
            capsule, memory = library.to_dlpack(array), _DEVICE
        else:
            memory = self._find_memory(array, role)
            capsule = array.__dlpack__() if memory == _HOST else array.__dlpack__(stream=self._order(library))
        self._capsules.append(capsule)  # it is never marked as used, so it keeps the array alive and frees itself
        return _cast(_TENSOR, _open_capsule(capsule, b"dltensor")), memory

    def _find_memory(self, array: Any, role: str) -> int:
        try:
            device_type, device = array.__dlpack_device__()
        except AttributeError:
            raise TypeError(f"{role} must be an array of NumPy or with DLPack, not {type(array).__name__}") from None
        memory: int | None = _DLPACK_MEMORY.get(device_type)
        if memory is None or (memory != _HOST and device != self._context._gpu):
            place = f"a device of DLPack's type {device_type}" if memory is None else f"cuda:{device}"
            raise ArgumentError(
                f"{role} is on {place}, but the context is on {self._context.device}: "
                "move the array, or choose the device with WEFT_DEVICE or weft.Context"
            )
        return memory

    def _order(self, library: Any) -> int:
        """The stream before which an array's library must order its work."""
        if library is not None and library is self._library:
            return _ALREADY_ORDERED
        context = self._context
        if library is None or self._library is not None or self._must_wait:
            self._must_wait = True  # that library's later work would not follow Weft's
            return context._stream or _LEGACY_STREAM
        if library.__name__ == "torch":
            stream = library.cuda.current_stream(context._gpu)
            address = stream.cuda_stream
        else:
            stream = library.cuda.get_current_stream(context._gpu)
            address = stream.ptr
        if address != context._stream:
            context._use_stream(address, stream)
        self._library = library
        return _ALREADY_ORDERED
