"""Arrays pass in place, in the order of their streams. Handles, threads and signals are safe."""

import gc
import os
import signal
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest

import weft
from conftest import close, grid, noise
from test_functions import AXPY


class Foreign:
    """An array that is known only by DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("wrap", [lambda array: array, Foreign])
def test_arrays_pass_in_place(wrap):
    M = weft.Domain(weft.Space(grid(2).refine(4), 3)).mass()
    n = M.shape[0]
    both = np.ones(2 * n + 1)
    M.apply(wrap(both[1 : n + 1]), wrap(both[n + 1 :]))
    tracemalloc.start()
    M.apply(wrap(both[1 : n + 1]), wrap(both[n + 1 :]), add=True)
    assert tracemalloc.get_traced_memory()[1] < n
    tracemalloc.stop()
    close([both[: n + 1].sum(), both[n + 1 :].sum()], [n + 1, 2])


@pytest.mark.parametrize("wrap", [lambda array: array, Foreign])
def test_wrong_arrays_are_named(space, cells, wrap):
    M, x = cells.mass(), noise(space.size)
    for bad, error, words in [
        (x.astype(np.float32), TypeError, "float64, not float32"),
        (x.astype(np.int64), TypeError, "not int64"),
        (x.astype(complex), TypeError, "not complex128"),
        (noise(2 * space.size)[::2], weft.ArgumentError, "contiguous"),
        (x[::-1], weft.ArgumentError, "contiguous"),
        (x[1:], weft.ArgumentError, "80"),
        (x.reshape(9, 9), weft.ArgumentError, "one dimension"),
    ]:
        with pytest.raises(error, match=words):
            M.apply(wrap(bad))
    with pytest.raises(weft.ArgumentError, match="overlap|also"):
        M.apply(wrap(x), x)


def test_other_wrong_arguments_are_named(space, cells):
    M, x = cells.mass(), noise(space.size)
    with pytest.raises(TypeError, match="not list"):
        M @ x.tolist()
    with pytest.raises(TypeError, match="f8"):
        M @ x.astype(x.dtype.newbyteorder())
    with pytest.raises(weft.ArgumentError, match="read-only"):
        M.apply(x, np.frombuffer(x.tobytes()))
    elsewhere = Foreign(x)
    elsewhere.__dlpack_device__ = lambda: (2, 7)
    with pytest.raises(weft.ArgumentError, match="is on cuda:7, but the context is on"):
        M @ elsewhere


def test_an_operator_needs_nothing_else_kept():
    M = 2 * weft.Domain(weft.Space(grid(2), device=weft.Context())).mass()
    gc.collect()
    close((M @ np.ones(9)).sum(), 2)


def test_threads_take_turns(space, cells):
    solver, b = weft.Solver(cells.diffusion() + cells.mass(), tol=1e-12), noise(space.size)
    expected, results = solver.solve(b), {}

    def work(scale):
        for _ in range(10):
            results[scale] = solver.solve(scale * b) + 0 * (cells.mass() @ b)

    threads = [threading.Thread(target=work, args=[scale]) for scale in range(1, 5)]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    close(np.array([results[scale] / scale for scale in range(1, 5)]), [expected] * 4, 1e-9)


def test_control_c_stops_a_solve():
    program = """if True:
        import signal, numpy, weft
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts by ignoring it
        space = weft.Space(weft.Mesh([[0], [1]], {"line": [[0, 1]]}).refine(20), device=weft.Context(jit="off"))
        cells = weft.Domain(space)
        solver = weft.Solver(cells.diffusion(), fixed=[0], max_iterations=10**9)
        solver.solve(numpy.zeros(space.size))
        b = cells.load(1)
        try:
            print(flush=True)
            solver.solve(b)  # a million iterations
        except KeyboardInterrupt:
            print("stopped", solver.solve(0 * b).any())"""
    environment = {**os.environ, "WEFT_DEVICE": "cpu"}
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True, env=environment) as child:
        try:
            child.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.5)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=120)[0] == "stopped False\n"
        finally:
            child.kill()


def test_cupy_is_used_in_place_on_its_stream(gpu):
    cupy = pytest.importorskip("cupy")
    space = weft.Space(grid(4).refine(3), 3, device=gpu)
    M, axpy = weft.Domain(space).mass(), weft.Kernel(AXPY, device=gpu)
    delay = cupy.RawKernel(
        'extern "C" __global__ void delay() { for (long long t = clock64(); clock64() - t < 200000000;); }', "delay"
    )
    for stream in (cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True)):
        with stream:
            x, y = cupy.zeros(space.size), cupy.zeros(space.size)
            for _ in range(2):  # the first compiles, and changes the stream
                x.fill(0)
                delay((1,), (1,), ())
                x += 3
                assert M.apply(x, y) is y
                axpy(space.size, 2, M @ x, y)
                waited = stream.done
                close(float(y.sum()), 9)
            assert not waited
            close(weft.Solver(M, tol=1e-12).solve(y).get(), np.full(space.size, 9.0), 1e-9)
            close((M @ Foreign(x)).sum(), 3)
    with pytest.raises(weft.ArgumentError, match="contiguous"):
        M @ cupy.ones(2 * space.size)[::2]
    with pytest.raises(weft.ArgumentError, match="is on cuda:0, but the context is on cpu"):
        weft.Domain(weft.Space(grid(2), device=weft.Context("cpu"))).mass() @ cupy.ones(9)


def test_control_c_at_any_moment_leaves_no_trace():
    program = """if True:
        import random, signal, threading, numpy, weft
        problem = weft.Problem(weft.Mesh([[0], [1]], {"line": [[0, 1]]}), rhs=2, dirichlet=0, device="cpu")
        A, x = problem.operator, numpy.ones(2)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        random.seed(1)
        for trial in range(300):
            try:
                signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 3e-4), 5)
                while True:
                    A @ x if trial % 2 else problem.set(rhs=2)
            except KeyboardInterrupt:
                signal.setitimer(signal.ITIMER_REAL, 0)
                assert abs(problem.load.sum() - 2) < 1e-12
        other = threading.Thread(target=lambda: print(A @ x), daemon=True)
        other.start()
        other.join(60)"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True, timeout=300) == "[0. 0.]\n"
