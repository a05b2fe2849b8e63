#!/usr/bin/env python3
"""Times an apply from Python beside a loop in C, on the same operator and arrays.

The arrays are NumPy's on a CPU. On a GPU they are CuPy's, or PyTorch's with the argument `torch`.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from statistics import median
from typing import Any

import weft
from weft._library import PREFIX, ffi, lib

LOOP = """
#include <weft.h>
typedef weft_status apply(weft_operator *, int, weft_span, weft_span);
int repeat(apply *run, weft_operator *op, double *x, double *y, int64_t n, int count) {
  int status = 0;
  while (count-- > 0) status |= run(op, 0, weft_device_span(x, n), weft_device_span(y, n));
  return status;
}"""


def compile_loop() -> Any:
    with tempfile.TemporaryDirectory() as directory:
        flags = ["-O2", "-shared", "-fPIC", f"-I{PREFIX}/include", "-xc", "-", "-o", f"{directory}/loop.so"]
        subprocess.run([os.environ.get("CC", "cc"), *flags], input=LOOP, text=True, check=True)
        return ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 4, ctypes.c_int64, ctypes.c_int)(
            ("repeat", ctypes.CDLL(f"{directory}/loop.so"))
        )


def compare(context: weft.Context, refinements: int, order: int, count: int) -> None:
    corners = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1.1, 1.2, 1.3), (0, 1, 1)]
    mesh = weft.Mesh(corners, {"hexahedron": [range(8)]}).refine(refinements)
    A = weft.Domain(weft.Space(mesh, order, device=context)).diffusion()
    on_gpu = context.device != "cpu"
    x, y = import_module("cupy" if on_gpu else "numpy").ones((2, A.shape[0]))
    addresses = [int(ffi.cast("uintptr_t", each)) for each in (lib.weft_operator_apply, A._handle)]
    addresses += [each.data.ptr if on_gpu else each.ctypes.data for each in (x, y)]
    if on_gpu and sys.argv[1:] == ["torch"]:
        x, y = map(import_module("torch").from_dlpack, (x, y))
    repeat, clock = compile_loop(), time.perf_counter if on_gpu else time.process_time

    def from_python() -> None:
        for _ in range(count):
            A.apply(x, y)

    def from_c() -> None:
        if repeat(*addresses, len(x), count):
            raise RuntimeError("an apply failed")

    def microseconds(run: Callable[[], None]) -> float:
        start = clock()
        run()
        context.synchronize()
        return 1e6 * (clock() - start) / count

    from_python()
    pairs = [(microseconds(from_python), microseconds(from_c)) for _ in range(41)]
    python, c = (median(each) for each in zip(*pairs, strict=True))
    print(f"{len(x)} unknowns: Python {python:.1f} µs, C {c:.1f} µs, ratio {median(p / c for p, c in pairs):.3f}")


if __name__ == "__main__":
    device = weft.Context(jit="require")
    compare(device, refinements=0, order=1, count=1000)
    compare(device, refinements=5, order=3, count=3 if device.device == "cpu" else 300)
    compare(device, refinements=5, order=4, count=3 if device.device == "cpu" else 300)
