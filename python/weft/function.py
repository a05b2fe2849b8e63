"""Users' pointwise functions and kernels, as C text."""

import hashlib
import math
import numbers
import re
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Floats, Loan, Span, as_floats, device_vector
from ._calls import Changes, Owner, call, choose, create, encode, lock
from ._library import ffi, lib
from .context import Context, Device, default_context
from .errors import ArgumentError

_ENTRY_TYPES = {"double": "float64", "weft_scalar": "float64", "float": "float32"}
_ENTRY_TYPES |= {"int": "int32", "long": "int64", "long long": "int64", "ptrdiff_t": "int64", "short": "int16"}
_ENTRY_TYPES |= {f"unsigned {name}": f"u{kind}" for name, kind in _ENTRY_TYPES.items() if kind.startswith("int")}
_ENTRY_TYPES |= {"unsigned": "uint32", "size_t": "uint64", "unsigned char": "uint8", "bool": "bool"}
_ENTRY_TYPES |= {f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
_SPAN_TYPES = {name: getattr(lib, f"WEFT_{name.upper()}") for name in ("float64", "float32", "int32", "int64")}


def _without_comments(source: str) -> str:
    return re.sub(r"//[^\n]*|/\*.*?\*/", " ", source, flags=re.DOTALL)


def _choose_name(names: Sequence[str], macro: str) -> str:
    if len(names) != 1:
        raise ArgumentError(f"the source has {len(names)} definitions by {macro}, so give the name of one")
    return names[0]


class Function(Owner):
    """A pointwise function, from C or C++ text that defines it with WEFT_FUNCTION. It is compiled on first use.

    Its `parameters` point to a copy of the given doubles. `widths` are the numbers of values that its inputs and its
    outputs have at a point, such as ([3, 1], [3]). With them, fields of any other width are an error.
    """

    def __init__(
        self,
        source: str,
        name: str | None = None,
        *,
        parameters: ArrayLike | None = None,
        widths: tuple[Sequence[int], Sequence[int]] | None = None,
        device: Device = None,
    ) -> None:
        code = _without_comments(source)
        self.name = name or _choose_name(re.findall(r"\bWEFT_FUNCTION\s*\(\s*(\w+)", code), "WEFT_FUNCTION")
        self.context = default_context(device)
        self._changes = Changes()
        self._parameters = as_floats([], "the parameters")
        self._handle = create(
            "function", lib.weft_function_create, self.context._handle, encode(self.name), encode(source), ffi.NULL
        )
        if widths:
            inputs, outputs = map(list, widths)
            call(lib.weft_function_set_widths, self._handle, len(inputs), inputs, len(outputs), outputs)
        body = re.search(
            rf"\bWEFT_FUNCTION\s*\(\s*{re.escape(self.name)}\s*\)(.*?)(?:WEFT_FUNCTION|\Z)", code, re.DOTALL
        )
        if parameters is not None:
            self.parameters = as_floats(parameters, "the parameters")
        elif body and re.search(r"\bparameters\b", body[1]):
            raise ArgumentError(f"the function {self.name} reads its parameters, so give them")

    @property
    def parameters(self) -> Floats:
        """Assign new ones at any time. That needs no new compilation, and solvers follow."""
        return self._parameters

    @parameters.setter
    def parameters(self, values: ArrayLike) -> None:
        own = as_floats(values, "the parameters").flatten()
        if own.size < self._parameters.size or not own.size:
            raise ArgumentError(
                f"the function needs {max(self._parameters.size, 1)} or more parameters, not {own.size}"
            )
        call(lib.weft_function_set_parameters, self._handle, ffi.from_buffer(own), own.nbytes)
        own.flags.writeable = False  # a change in place would not reach the library
        self._parameters = own
        self._changes.count += 1


class Kernel(Owner):
    """A loop for CPUs and GPUs, from C text that defines it with WEFT_KERNEL. Call it with numbers and arrays.

    Arrays are contiguous. Their types are checked against C's own, but not their lengths.
    A GPU copies those of the host in and out.
    """

    def __init__(self, source: str, name: str | None = None, *, device: Device = None) -> None:
        pattern = r"\bWEFT_KERNEL\s*\(\s*(\w+)\s*,((?:[^()]|\([^()]*\))*)\)"
        signatures = dict(re.findall(pattern, _without_comments(source)))
        self.name = name or _choose_name(list(signatures), "WEFT_KERNEL")
        if self.name not in signatures:
            raise ArgumentError(f"the source has no WEFT_KERNEL named {self.name}")
        self.context = default_context(device)
        self._parameters: list[str] = [" ".join(each.split()) for each in signatures[self.name].split(",")]
        # A later text would take over a name, so each gets its own.
        self._symbol = encode(f"{self.name}_{hashlib.sha256(encode(source)).hexdigest()[:8]}")
        text = re.sub(rf"(\bWEFT_KERNEL\s*\(\s*){self.name}\b", rf"\g<1>{self._symbol.decode()}", source)
        call(lib.weft_context_add_kernels, self.context._handle, encode(self.name), encode(text))

    def __call__(self, *arguments: float | Array | None) -> None:
        if len(arguments) != len(self._parameters):
            raise TypeError(f"{self.name}({', '.join(self._parameters)}) was given {len(arguments)} arguments")
        with lock, Loan(self.context) as loan, ExitStack() as stack:
            stage = _Stage(self.context, stack)
            values = [_convert(loan, stage, *each) for each in zip(self._parameters, arguments, strict=True)]
            call(lib.weft_launch, self.context._handle, self._symbol, len(values), ffi.new("weft_argument[]", values))
            for device, host in stage.results:
                call(lib.weft_copy, self.context._handle, device, host)


class _Stage:
    """Copies of a launch's host arrays on a GPU. An array that is given twice has one."""

    def __init__(self, context: Context, stack: ExitStack) -> None:
        self._context, self._stack = context, stack
        self._copies: dict[tuple[int, int], Any] = {}
        self.is_needed = context._gpu is not None
        self.results: list[tuple[Any, Span]] = []

    def add(self, data: Any, size: int, kind: str, writes: bool) -> Any:
        host = data, size, choose("the type of a host array for a GPU", kind, _SPAN_TYPES), lib.WEFT_MEMORY_HOST
        start = int(ffi.cast("uintptr_t", data))
        extent = start, start + size * np.dtype(kind).itemsize
        if extent not in self._copies:
            if any(first < extent[1] and start < end for first, end in self._copies):
                raise ArgumentError("host arrays that overlap in part cannot be copied to a GPU")
            self._copies[extent] = self._stack.enter_context(device_vector(self._context, host[2], size))
            call(lib.weft_copy, self._context._handle, host, self._copies[extent])
        if writes:
            self.results.append((self._copies[extent], host))
        return self._copies[extent].data


def _convert(loan: Loan, stage: _Stage, parameter: str, value: object) -> tuple[int, dict[str, Any]]:
    words = re.findall(r"\w+", parameter.partition("*")[0] if "*" in parameter else parameter.rpartition(" ")[0])
    expected = _ENTRY_TYPES.get(" ".join(word for word in words if word != "const"))
    if "*" in parameter and value is None:
        return lib.WEFT_ARGUMENT_POINTER, {"pointer": ffi.NULL}
    if "*" in parameter:
        data, shape, kind, memory = loan.block(value, parameter, writes="const" not in words)
        if expected and kind != expected:
            raise TypeError(f"{parameter} must be of {expected}, not {kind}")
        if memory == lib.WEFT_MEMORY_HOST and stage.is_needed:
            data = stage.add(data, math.prod(shape), kind, writes="const" not in words)
        return lib.WEFT_ARGUMENT_POINTER, {"pointer": data}
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, numbers.Real) and expected in ("float64", "float32"):
        return lib.WEFT_ARGUMENT_REAL, {"real": float(value)}
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{parameter} cannot be {type(value).__name__}")
    if expected and "int" in expected and not np.iinfo(expected).min <= int(value) <= np.iinfo(expected).max:
        raise OverflowError(f"{parameter} cannot be {value}")
    return lib.WEFT_ARGUMENT_INTEGER, {"integer": int(value)}
