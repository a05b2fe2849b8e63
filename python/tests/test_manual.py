"""Runs the examples, and the manual's blocks of Python."""

import re
import runpy

import numpy as np
import pytest

import weft
from conftest import ROOT, close


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


def run_example(name, *needs):
    for package in needs:
        pytest.importorskip(package)
    return runpy.run_path(f"examples/python/{name}.py")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_a_page_prints_what_its_comments_say(page, capsys):
    pytest.importorskip("scipy")
    program = "".join(re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE))
    exec(program, {})  # noqa: S102
    expected = re.findall(r"^print\(.*  # (.*)", program, re.MULTILINE)
    assert expected and capsys.readouterr().out.splitlines() == expected


def test_the_modes_are_those_of_a_beam():
    example = run_example("modes", "scipy")
    speed = np.sqrt(example["YOUNG"] / example["DENSITY"] / 12) / (2 * np.pi)
    theory = [root**2 * side * speed for root in (1.8751, 4.6941) for side in (example["HEIGHT"], example["WIDTH"])]
    close(example["frequencies"] / theory, np.ones(4), 0.015)  # shear lowers the fourth by 1%
    modes = example["modes"]
    elastic = example["K"] @ modes
    assert np.linalg.norm(elastic - example["M"] @ modes * example["squares"]) < 1e-5 * np.linalg.norm(elastic)
    assert weft.Mesh.read("modes.vtu").cell_count == 20


def test_the_fit_finds_the_coefficient():
    example = run_example("fit", "torch")
    x, y = example["conductivities"].positions().T
    close(example["k"].detach().numpy(), x - 2 * x * y, 1e-4)


def test_the_plot_shows_the_plate_with_its_hole(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    example = run_example("plot", "matplotlib")
    is_hole = np.hypot(example["x"] - 0.8, example["y"] - 0.5) < 0.25
    assert (np.isnan(example["u"]) != is_hole).mean() < 1e-3
    pixels = example["plt"].imread("plate.png")
    assert (np.ptp(pixels[..., :3], axis=-1) > 0.1).mean() > 0.3  # in colour
