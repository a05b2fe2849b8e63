"""weft.solve and problems, against the command and against solutions in closed form."""

import gc
import pickle
import shutil

import numpy as np
import pytest

import weft
from conftest import MESHES, close, grid, run_command

CASES = {
    "bend-hex2.msh": ({"order": 2, "rhs": 1, "dirichlet": 0}, "--order 2 --rhs 1 --dirichlet 0"),
    "le1.msh": (
        {"physics": "elasticity", "plane": "stress", "order": 2, "young": 210e3, "poisson": 0.3, "probe": (2000, 0)}
        | {"pressure": {"outer": -10}, "dirichlet": {"x0": (0, "free"), "y0": ["free", 0]}},
        """--physics elasticity --plane stress --order 2 --young 210e3 --poisson 0.3 --probe 2000,0
        --pressure outer=-10 --dirichlet x0=0,free --dirichlet y0=free,0""",
    ),
    "t4.msh": (
        {"physics": "maxwell", "order": 2, "reaction": 1, "rhs": ("y", "1"), "dirichlet": 0, "exact": "0,0"}
        | {"probe": [(0.3, 0.4), (0.2, 0.7)], "max_iterations": 99},
        "--physics maxwell --order 2 --reaction 1 --rhs y,1 --dirichlet 0 --exact 0,0 --probe 0.3,0.4 --probe 0.2,0.7",
    ),
    "le10.msh": (
        {"physics": "grad-div", "order": 1, "reaction": 1e-6, "rhs": "x,y,z", "probe": (2500, 500, 100)},
        "--physics grad-div --order 1 --reaction 1e-6 --rhs x,y,z --probe 2500,500,100",
    ),
}
ROUNDING = {"residual", "scaled_residual", "true_residual", "rounding_error"}


def assert_alike(got, expected):
    if isinstance(expected, dict):
        assert got.keys() == expected.keys()
        for key in expected:
            assert_alike(got[key], expected[key])
    elif isinstance(expected, str) or expected == []:
        assert got == expected
    elif np.ndim(expected) and isinstance(expected[0], dict):
        for pair in zip(got, expected, strict=True):
            assert_alike(*pair)
    else:
        close(got, expected, 1e-7)


@pytest.mark.parametrize("name", CASES)
def test_the_result_is_the_commands(name):
    options, words = CASES[name]
    expected = run_command(MESHES / name, *words.split(), "--tol", 1e-10)
    result = weft.solve(MESHES / name, **options, tol=1e-10)
    assert result.seconds.keys() == expected.pop("seconds").keys()
    assert result.path in ("fused", "fallback") and expected.pop("path")
    assert all(getattr(result, key) < 1e-8 > expected.pop(key) for key in ROUNDING)
    assert_alike({key: getattr(result, key) for key in expected}, expected)
    absent = result.to_dict().keys() - expected.keys()
    assert not any(getattr(result, key) for key in absent - ROUNDING - {"seconds", "path"})
    assert result.solution.shape == (result.dofs,)


def test_materials_by_tag_give_the_series_resistance():
    result = weft.solve(grid(4), order=2, diffusion={2: 3, None: 1}, dirichlet={"left": 0, "right": 1}, tol=1e-12)
    close(result.energy, 1.5, 1e-10)
    close(result.reactions["right"], [1.5], 1e-10)
    x = result.space.positions()[:, 0]
    close(result.solution, np.minimum(1.5 * x, 0.5 + 0.5 * x), 1e-10)


def test_the_file_holds_the_solution(tmp_path):
    meshio = pytest.importorskip("meshio")
    result = weft.solve(grid(4), order=2, dirichlet="x + 2 * y", output=tmp_path / "a.vtu")
    result.write_vtu(tmp_path / "b.vtu")
    weft.write_vtu(tmp_path / "c.vtu", u=(result.space, result.solution))
    for name in "abc":
        file = meshio.read(tmp_path / f"{name}.vtu")
        close(file.point_data["u"].ravel(), file.points @ [1, 2, 0], 1e-7)


def test_a_refused_option_leaves_the_problem_as_it_was():
    problem = weft.Problem(grid(2), dirichlet={"left": 0, "right": 2})
    with pytest.raises(weft.ArgumentError, match="dirichlet"):
        problem.set(dirichlet={"left": 1, "right": "2 +"})
    first = problem.solve()
    close(first.energy, 4, 1e-8)
    with pytest.raises(weft.ArgumentError, match="cannot change"):
        problem.set(order=2)
    problem.set(dirichlet={"left": 0, "right": 3})
    close(problem.solve(first.solution).energy, 9, 1e-8)
    close(first.probe((0.5, 0.5))[0]["u"], [1], 1e-8)
    problem.set(diffusion=2)
    with pytest.raises(weft.ArgumentError, match="material has changed"):
        first.write_vtu("/dev/null")


@pytest.mark.parametrize("physics", [{}, {"physics": "maxwell", "reaction": -1, "rhs": "1, x"}, {"convection": (3, 1)}])
def test_the_parts_outlive_their_problem(physics):
    problem = weft.Problem(
        grid(4), order=2, refine=1, dirichlet="y, 1" if "rhs" in physics else "y * y", tol=1e-11, **physics
    )
    expected, solver, b, guess = problem.solve().solution, problem.solver, problem.load, np.zeros(problem.space.size)
    problem.impose(guess)
    problem.set(diffusion=5)
    del problem
    gc.collect()
    close(solver.solve(b, guess), expected, 1e-8)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"dirichlet": {"top": 0}}, weft.ArgumentError, "left"),
        ({"dirichelt": 0}, weft.ArgumentError, "dirichelt"),
        ({"neumann": {"left": 0, None: 1}}, weft.ArgumentError, "would add"),
        ({"diffusion": np.ones(25)}, TypeError, "known function"),
        ({"order": 2.5}, weft.ArgumentError, "order"),
        ({"refine": 15, "order": 4}, weft.ArgumentError, "the limit is"),
        ({"rhs": np.sin}, TypeError, "a formula is"),
        ({"rhs": 1j}, TypeError, "complex"),
        ({"rhs": float("nan"), "dirichlet": 0}, weft.ArgumentError, "nan"),
        ({"rhs": "1\0 + x"}, weft.ArgumentError, "null"),
        ({"dirichlet": 0, "probe": (5, 5)}, weft.ArgumentError, "outside"),
        ({"dirichlet": 0, "output": "/nowhere/u.vtu"}, weft.FileError, "cannot write"),
        ({"order": 3, "rhs": 1, "dirichlet": 0, "max_iterations": 0}, weft.ConvergenceError, "iterations"),
        ({"device": "abacus"}, weft.Error, "abacus"),
    ],
)
def test_bad_input_is_named(options, error, words):
    with pytest.raises(error, match=words):
        weft.solve(grid(2), **options)


def test_the_mesh_file_is_safe(tmp_path):
    path = shutil.copy(MESHES / "t4.msh", tmp_path)
    with pytest.raises(weft.ArgumentError, match="would destroy"):
        weft.solve(path, dirichlet=0, output=path)
    with pytest.raises(OSError, match="absent.msh"):
        weft.solve(tmp_path / "absent.msh")


def test_a_warning_blames_the_caller():
    with pytest.warns(weft.WeftWarning, match="expect a singular matrix") as caught:
        assert weft.Problem(grid(2), order=3, points=1).space.size == 49
    assert caught[0].filename == __file__
    with pytest.warns(weft.WeftWarning, match="one value where a vector") as caught:
        result = weft.solve(grid(2), physics="elasticity", lambda_=1, mu=1, rhs="x", dirichlet=0)
    assert result.warnings == [str(each.message) for each in caught]


def test_a_problem_lends_one_solver_until_it_changes():
    problem = weft.Problem(grid(2), order=2, rhs=1, dirichlet=0)
    first = problem.solver.solve(problem.load)
    assert problem.solver.iterations > 0
    problem.set(diffusion=2)
    close(problem.solver.solve(problem.load), first / 2, 1e-7)
    with pytest.raises(AttributeError):
        problem.solver.tol = 1e-14
    with pytest.raises(TypeError, match="to_dict"):
        pickle.dumps(problem.solve())
