"""Calls into the library: one at a time, with statuses as exceptions, and handles that release themselves."""

import logging
import numbers
import os
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import FrameType, TracebackType
from typing import Any, NoReturn, TypeVar

from . import errors
from ._library import ffi, lib

T = TypeVar("T")

_EXCEPTIONS: dict[int, type[errors.Error]] = {
    lib.WEFT_ERROR_ARGUMENT: errors.ArgumentError,
    lib.WEFT_ERROR_MEMORY: errors.OutOfMemoryError,
    lib.WEFT_ERROR_DEVICE: errors.DeviceError,
    lib.WEFT_ERROR_COMPILE: errors.CompileError,
    lib.WEFT_ERROR_UNSUPPORTED: errors.UnsupportedError,
    lib.WEFT_ERROR_FILE: errors.FileError,
    lib.WEFT_ERROR_FUNCTION: errors.FunctionError,
    lib.WEFT_ERROR_CONVERGENCE: errors.ConvergenceError,
}
_PYTHON_NAMES = {
    "WEFT_NONLINEAR": "nonlinear=True",
    "WEFT_SYMMETRIC": "symmetric=True",
    "WEFT_ALLOW_TANGLED": "allow_tangled=True",
    "weft_operator_linearize": "linearize",
    " is NULL": " is None",
}

# Contexts share meshes, and each takes one thread at a time. cffi drops the GIL, so that cannot serve.
lock = threading.RLock()
os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)

# What came up while the library was running, and has to wait until it returns.
_garbage: deque[Any] = deque()
_raised: deque[BaseException] = deque()
_logged: deque[tuple[int, str]] = deque()
_depth = 0
_records: list[list[str]] = []


def call(function: Callable[..., int], *arguments: Any) -> None:
    global _depth
    with lock:
        _depth += 1
        try:
            status = function(*arguments)
        finally:
            _depth -= 1
        if status or _garbage or _raised or _logged:
            _settle(status)


def _settle(status: int) -> None:
    message = decode(lib.weft_last_error())
    _collect()
    raised = _raised[0] if _raised else None
    _raised.clear()
    while _logged:
        _report(*_logged.popleft())
    if raised is not None:
        raise raised
    if status:
        for name, replacement in _PYTHON_NAMES.items():
            message = message.replace(name, replacement)
        raise _EXCEPTIONS.get(status, errors.Error)(message)


def _report(level: int, message: str) -> None:
    if level == lib.WEFT_LOG_WARNING:
        warn(message)
    else:
        logging.getLogger("weft").info(message)


def warn(message: str) -> None:
    """Blames the first caller outside the package."""
    for record in _records:
        record.append(message)
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, errors.WeftWarning, level)


@contextmanager
def record_warnings() -> Iterator[list[str]]:
    with lock:
        _records.append([])
        try:
            yield _records[-1]
        finally:
            _records.pop()


def _collect() -> None:
    global _depth
    while _garbage and not _depth:
        _depth += 1
        try:
            lib.weft_release(_garbage.popleft())
        finally:
            _depth -= 1


def _release(handle: Any) -> None:
    """Python's collector may run in any thread, and inside any callback."""
    _garbage.append(handle)
    try:
        if not _depth:
            with lock:
                _collect()
    except KeyboardInterrupt as interrupt:  # which the collector would drop
        _raised.append(interrupt)


def get(kind: str, function: Callable[..., int], *arguments: Any) -> Any:
    """Calls a function whose last argument is its result."""
    result = ffi.new(kind + "*")
    call(function, *arguments, result)
    return result[0]


def get_text(function: Callable[..., int], handle: Any, key: str) -> str:
    with lock:
        return decode(get("const char *", function, handle, encode(key)))


def create(kind: str, function: Callable[..., int], *arguments: Any) -> Any:
    result = ffi.new(f"weft_{kind} **")
    try:
        call(function, *arguments, result)
    finally:  # a warning that is an error comes after a success
        handle = ffi.gc(result[0], _release)
    return handle


def borrow(kind: str, function: Callable[..., int], *arguments: Any) -> Any:
    """Takes a reference to a handle that the library lends."""
    with lock:
        return keep(get(f"weft_{kind} *", function, *arguments))


def keep(handle: Any) -> Any:
    with lock:
        lib.weft_retain(handle)
    return ffi.gc(handle, _release)


def encode(text: object) -> Any:
    """None is NULL."""
    if text is None:
        return ffi.NULL
    encoded = os.fsencode(text if isinstance(text, (bytes, os.PathLike)) else str(text))
    if b"\0" in encoded:
        raise errors.ArgumentError(f"{encoded[:40]!r} has a null character")
    return encoded


def decode(text: Any) -> str:
    return os.fsdecode(ffi.string(text))


def choose(role: str, name: str, choices: Mapping[str, T]) -> T:
    if name not in choices:
        raise errors.ArgumentError(f"{role} is one of {', '.join(choices)}, not {name!r}")
    return choices[name]


def expect(role: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{role} must be a weft.{kind.__name__}, not {type(value).__name__}")


def as_integer(role: str, value: object) -> int:
    if not isinstance(value, numbers.Real) or not float(value).is_integer():
        raise TypeError(f"{role} must be a whole number, not {value!r}")
    return int(float(value))


def _put_off(_kind: type[BaseException], raised: BaseException, _trace: TracebackType) -> None:
    _raised.append(raised)


def callback(kind: str, function: Callable[..., Any], error: int | None = None) -> Any:
    """After an exception it returns `error`, and the call that it serves raises that exception."""
    return ffi.callback(kind, function, error, _put_off)


# Running any Python code runs the handlers of pending signals, and so raises KeyboardInterrupt.
is_interrupted = callback("int (*)(void *)", lambda _: bool(_raised), 1)
log = callback("weft_log_callback", lambda _, level, message: _logged.append((level, decode(message))))


class Owner:
    """An object with a handle, which cannot leave its process."""

    __slots__ = ()

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        name = type(self).__name__
        raise TypeError(f"a weft.{name} cannot be pickled or copied; pass on arrays, or a result's to_dict()")


class Changes:
    """Counts changes of values that the library cannot see."""

    def __init__(self, of_state: bool = False) -> None:
        self.count = 0
        self.of_state = of_state  # that of a Jacobian, which Newton's method moves too
