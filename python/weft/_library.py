"""Loads the library that the package carries."""

import contextlib
import os
from importlib import import_module
from pathlib import Path
from typing import Any

PREFIX = Path(__file__).parent / "_prefix"
# Under OMP_PROC_BIND, loading OpenMP binds this thread to one of these.
CORES = os.sched_getaffinity(0)

ffi: Any = import_module("weft._declarations").ffi
lib: Any = ffi.dlopen(str(PREFIX / "lib" / "libweft.so.0"))


def find_nvrtc() -> None:
    """Leads the library, and the processes that compile for it, to the NVRTC of the `cuda` extra.

    Without one, the library makes its own search, and says what to install if that fails.
    """
    if not os.environ.get("WEFT_NVRTC"):
        with contextlib.suppress(ImportError, RuntimeError):
            os.environ["WEFT_NVRTC"] = import_module("cuda.pathfinder").load_nvidia_dynamic_lib("nvrtc").abs_path or ""
