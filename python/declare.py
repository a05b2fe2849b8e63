"""Writes cffi's module of the library's declarations: declare.py INCLUDE_DIRECTORY FILE."""

import re
import sys
from pathlib import Path

import cffi

HEADERS = ["weft.h", "weft/mesh.h", "weft/fem.h", "weft/solve.h", "weft/faces.h", "weft/problem.h"]

# What cffi cannot parse: lines for C++, directives, inline functions and the mark of an export.
UNREADABLE = r"^#ifdef __cplusplus.*?^#endif|^#(?:[^\n]*\\\n)*[^\n]*|^static inline .*?^}|^WEFT_API "

# The head of DLPack's DLManagedTensor.
DLPACK = """
typedef struct {
  char *data;
  int32_t device_type, device;
  uint64_t rank_and_type;
  int64_t *shape, *strides;
  uint64_t byte_offset;
} dlpack_tensor;
"""


def declare(include: Path, target: str) -> None:
    ffi = cffi.FFI()
    for header in HEADERS:
        ffi.cdef(re.sub(UNREADABLE, "", (include / header).read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL))
    ffi.cdef(DLPACK)
    ffi.set_source("weft._declarations", None)
    ffi.emit_python_code(target)


if __name__ == "__main__":
    declare(Path(sys.argv[1]), sys.argv[2])
