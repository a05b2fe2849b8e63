"""Loads the library that the package carries."""

from importlib import import_module
from pathlib import Path
from typing import Any

PREFIX = Path(__file__).parent / "_prefix"

ffi: Any = import_module("weft._declarations").ffi
lib: Any = ffi.dlopen(str(PREFIX / "lib" / "libweft.so.0"))
