"""The exception for each of the library's statuses."""


class Error(Exception):
    """The base of Weft's exceptions."""


class ArgumentError(Error, ValueError):
    """The caller's input is wrong."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class DeviceError(Error):
    """The device is missing, or its driver failed."""


class CompileError(Error):
    """A kernel could not be compiled. The message holds the compiler's log."""


class UnsupportedError(Error, NotImplementedError):
    """The input is valid, but Weft cannot handle it."""


class FileError(Error, OSError):
    """A file is unreadable, unwritable or broken."""


class FunctionError(Error):
    """A pointwise function returned non-zero."""


class ConvergenceError(Error):
    """A solver did not reach its tolerance."""


class WeftWarning(UserWarning):
    """Something looks wrong, but need not be."""
