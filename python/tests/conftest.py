"""What the tests share, and their output as TAP."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import weft

ROOT = Path(__file__).resolve().parents[2]
MESHES = ROOT / "examples" / "meshes"


def grid(cells, triangles=False):
    """The unit square with its inner points moved. It has the groups left and right, and the halves 1 and 2."""
    index = np.arange((cells + 1) ** 2).reshape(cells + 1, cells + 1)
    points = np.stack([index % (cells + 1), index // (cells + 1)], axis=-1) / cells
    points[1:-1, 1:-1, 1] += 0.2 / cells * np.sin(7 * index[1:-1, 1:-1])
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)
    kind = "triangle" if triangles else "quad"

    def shapes(part):
        return {kind: part[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3) if triangles else part.reshape(-1, 4)}

    groups = {1: shapes(quads[:, : cells // 2]), 2: shapes(quads[:, cells // 2 :])}
    for name, side in (("left", index[:, 0]), ("right", index[:, -1])):
        groups[name] = {"line": np.stack([side[:-1], side[1:]], axis=1)}
    return weft.Mesh(points.reshape(-1, 2), shapes(quads), groups)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def close(got, expected, tolerance=1e-12):
    expected = np.asarray(expected)
    assert np.shape(got) == expected.shape
    assert np.abs(got - expected).max() <= tolerance * (np.abs(expected).max() or 1)


def run_command(*words):
    return json.loads(subprocess.check_output([sys.executable, "-m", "weft", "solve", *map(str, words), "--json"]))


@pytest.fixture(scope="session")
def space():
    return weft.Space(grid(4), 2)


@pytest.fixture(scope="session")
def cells(space):
    return weft.Domain(space)


@pytest.fixture(scope="session")
def gpu():
    try:
        return weft.default_context() if weft.default_context().device != "cpu" else weft.Context("cuda")
    except weft.DeviceError as error:
        if os.environ.get("WEFT_REQUIRE_CUDA") == "1":
            raise
        pytest.skip(str(error))


class Tap:
    count = 0

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.pytest_collectreport(report, counts=True)

    def pytest_collectreport(self, report, counts=False):
        if counts or not report.passed:
            self.count += 1
            reason = f" # SKIP {report.longrepr[2]}" if report.skipped else ""
            print(f"\n{'not ok' if report.failed else 'ok'} {self.count} - {report.nodeid}{reason}", flush=True)

    def pytest_unconfigure(self):
        print(f"1..{self.count}")


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="report each test as TAP too")


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::weft.WeftWarning")
    if config.getoption("tap"):
        config.pluginmanager.register(Tap())
