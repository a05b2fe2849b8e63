"""Devices."""

import atexit
import os
import weakref

from . import _calls
from ._calls import Owner, call, create, encode, get_text
from ._library import ffi, find_nvrtc, lib


class Context(Owner):
    """A device, "cpu", "cuda" or "cuda:N", with its kernels. None reads WEFT_DEVICE.

    The options are the library's, such as threads=4 or deterministic=True. `jit` starts as "lazy", so that a small
    job waits for no compiler, unless WEFT_JIT is set.
    """

    def __init__(self, device: str | None = None, **options: str | int) -> None:
        if str(device or os.environ.get("WEFT_DEVICE")).lower().startswith(("cuda", "gpu")):
            find_nvrtc()
        self._handle = create("context", lib.weft_context_create, encode(device))
        self._stream = 0
        self._stream_owner: object = None
        call(lib.weft_context_set_log, self._handle, _calls.log, ffi.NULL)
        call(lib.weft_context_set_interrupt, self._handle, _calls.is_interrupted, ffi.NULL)
        _open.add(self)
        self.device = self.info("device")
        number = self.device.partition(":")[2]
        self._gpu = int(number) if number.isdigit() else None
        if not os.environ.get("WEFT_JIT"):
            self.set(jit="lazy")
        self.set(**options)

    def set(self, **options: str | int) -> None:
        for key, value in options.items():
            text = int(value) if isinstance(value, bool) else value
            call(lib.weft_context_set_option, self._handle, encode(key), encode(text))

    def info(self, key: str) -> str:
        """An option, or "description", "target" or "toolchain"."""
        return get_text(lib.weft_context_get_info, self._handle, key)

    def synchronize(self) -> None:
        """Waits for the device, and raises the failure of any work that was queued there."""
        call(lib.weft_context_synchronize, self._handle)

    def _use_stream(self, address: int, owner: object) -> None:
        self.synchronize()  # operators have buffers, which work on the old stream may still use
        call(lib.weft_context_set_stream, self._handle, ffi.cast("void *", address))
        self._stream, self._stream_owner = address, owner

    def __repr__(self) -> str:
        return f"weft.Context({self.device!r})"


_open: "weakref.WeakSet[Context]" = weakref.WeakSet()


@atexit.register
def _stop_listening() -> None:
    """Handles may outlive the callbacks while the interpreter ends. A daemon thread may hold the lock for good."""
    for context in list(_open):
        lib.weft_context_set_log(context._handle, ffi.NULL, ffi.NULL)


Device = str | Context | None
_shared: dict[str | None, Context] = {}


def default_context(device: Device = None) -> Context:
    """The context that all objects share which name a device, or with None leave it to WEFT_DEVICE."""
    if isinstance(device, Context):
        return device
    with _calls.lock:
        if device not in _shared:
            context = Context(device)
            _shared[device] = _shared.setdefault(context.device, context)
        return _shared[device]
