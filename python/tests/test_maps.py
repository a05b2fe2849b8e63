"""Forms and maps, against integrals in closed form and against SciPy's algebra."""

import subprocess
import sys

import numpy as np
import pytest

import weft
from conftest import close, grid, noise

sparse = pytest.importorskip("scipy.sparse")
linalg = pytest.importorskip("scipy.sparse.linalg")


def test_forms_give_their_integrals(space, cells):
    u, v = space.interpolate("x * y"), space.interpolate("x")
    close(v @ (cells.mass({2: 3}) @ u), 7 / 16)
    close(v @ (cells.diffusion(np.array([[1, 2], [3, 4]])) @ u), 1.5)
    close(v @ (cells.convection((1, 2)) @ u), 1 / 4 + 2 / 3)
    close(v @ cells.load("y"), 1 / 4)
    close(v @ weft.Domain(space, "right", boundary=True).load("y * nx"), 1 / 2)
    close(cells.distance(u), 1 / 3)
    vectors = weft.Space(space.mesh, 1, components=2)
    stretch, solid = vectors.interpolate("x, 0"), weft.Domain(vectors)
    close(stretch @ (solid.elasticity(lambda_=2, mu=3) @ stretch), 8)
    close(stretch @ (solid.elasticity(young=3, poisson=0.5, plane="stress") @ stretch), 4)
    close(u @ (solid.form("divergence", test=space) @ stretch), 1 / 4)
    with pytest.warns(weft.WeftWarning, match="one value where a vector"):
        solid.load("0 -1")
    with pytest.raises(weft.ArgumentError, match="young and poisson"):
        solid.elasticity(young=1, mu=1)


def test_discontinuous_elements_reproduce_a_polynomial():
    space = weft.Space(grid(2), 2, "L2")
    inner, outer, cells = weft.Faces(space), weft.Faces(space, boundary=True), weft.Domain(space)
    A = cells.diffusion() + inner.penalty(20) + outer.penalty(20)
    A += cells.convection((1, 2)) + inner.convection((1, 2)) + outer.convection((1, 2))
    b = cells.load("y + 2 * x") + outer.dirichlet("x * y", 20) + outer.inflow("x * y", (1, 2))
    assert cells.distance(weft.Solver(A, method="gmres", tol=1e-12).solve(b), "x * y") < 1e-10


def test_algebra_is_that_of_the_matrices(space, cells):
    C, M, n = cells.convection("y, 1"), cells.mass(), space.size
    c, m = (np.array([each @ unit for unit in np.eye(n)]).T for each in (C, M))
    d, free = noise(n), np.diag(np.arange(n) > 1)
    cases = [
        (C + M, c + m),
        (np.float64(2) * C - M / 4, 2 * c - m / 4),
        (C.T @ weft.Map.from_diagonal(d), c.T * d),
        (weft.Map.from_blocks([[C, None], [M, -C]]), np.block([[c, 0 * c], [m, -c]])),
        (C.constrained([0, 1]), free @ c @ free + np.eye(n) - free),
        (sum([C, M, M]).constrained([0, 1], diagonal=0), free @ (c + 2 * m) @ free),
        (M + weft.Map.from_scipy(sparse.csr_array(c)), m + c),
    ]
    for A, matrix in cases:
        x = noise(len(matrix), 3)
        assert isinstance(A, linalg.LinearOperator)
        close(A.to_scipy().toarray(), matrix)
        close(A @ x, matrix @ x)
        close(A.rmatvec(x[:, 0]), matrix.T @ x[:, 0])
        close(A.matvec(x[:, 0] + 1j * x[:, 1]), matrix @ (x[:, 0] + 1j * x[:, 1]))
    close((C + M).diagonal(), np.diag(c + m))
    close((C + linalg.aslinearoperator(m)) @ d, (c + m) @ d)


def test_a_cycle_preconditions_scipys_solver():
    problem = weft.Problem(grid(4), order=4, refine=1, rhs=1, dirichlet=0)
    b, steps = problem.load, []
    b[problem.fixed] = 0
    A = problem.operator.constrained(problem.fixed)
    x, info = linalg.cg(A, b, M=problem.solver.preconditioner, atol=0, callback=steps.append)
    assert info == 0 and len(steps) <= 8
    close(x, linalg.spsolve(A.to_scipy().tocsc(), b), 1e-4)


def test_levels_and_transposes(space, cells):
    coarse = weft.Space(space.mesh, 1)
    A, below = (each.diffusion() + each.convection((9, "x")) for each in (cells, weft.Domain(coarse)))
    levels, fixed, b = [(below, coarse.transfer(space))], space.boundary("left"), noise(space.size)
    solver = weft.Solver(A, fixed=fixed, levels=levels, method="gmres", tol=1e-12)
    matrix = A.constrained(fixed).to_scipy().toarray()
    close(solver.inverse @ b, np.linalg.solve(matrix, b), 1e-9)
    close(solver.inverse.T @ b, np.linalg.solve(matrix.T, b), 1e-9)
    solver.solve(b)
    forward = solver.iterations
    solver.solve(b, transpose=True)
    assert 0 < solver.iterations <= forward + 3


def test_scipy_preconditions_wefts_solver(space, cells):
    A, b = cells.diffusion() + cells.mass(), noise(space.size)
    factors = linalg.splu(A.to_scipy().tocsc())
    solver = weft.Solver(A, preconditioner=linalg.LinearOperator(A.shape, factors.solve, dtype=float))
    close(solver.solve(b), factors.solve(b), 1e-10)
    assert solver.iterations <= 2

    def fail(_):
        raise ZeroDivisionError("in the callback")

    with pytest.raises(ZeroDivisionError, match="in the callback"):
        weft.Solver(A, preconditioner=linalg.LinearOperator(A.shape, fail, dtype=float)).solve(b)


def test_a_free_mean_is_fixed(space, cells):
    weights = cells.load(1)
    b = weft.Domain(space, boundary=True).load("nx")
    close(weft.Solver(cells.diffusion(), mean=weights, tol=1e-12).solve(b), space.interpolate("x - 0.5"), 1e-10)


def test_scipy_is_optional():
    program = """if True:
        import sys
        sys.modules["scipy"] = None
        import numpy, weft
        M = weft.Domain(weft.Space(weft.Mesh([[0], [3]], {"line": [[0, 1]]}))).mass()
        print(round(((2 * M.T - M) @ numpy.ones(2)).sum(), 12), M.shape)"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "3.0 (2, 2)\n"


def test_a_distance_sees_an_error_of_the_next_order():
    space = weft.Space(grid(2, triangles=True), 2)
    u = space.interpolate("x ^ 3")
    close(weft.Domain(space).distance(u, "x ^ 3"), weft.Domain(space, points=7).distance(u, "x ^ 3"))


def test_a_weight_in_a_sum_may_make_a_thin_layer_soft():
    space = weft.Space(grid(20), 1)
    cells, is_soft = weft.Domain(space), "(abs(abs(x - 0.5) - 0.225) < 0.025)"
    A = cells.diffusion(f"1 - {is_soft}") + 1e-12 * cells.diffusion(is_soft)
    solver = weft.Solver(A, fixed=np.union1d(space.boundary("left"), space.boundary("right")), tol=1e-6)
    u = solver.solve(np.zeros(space.size), space.interpolate("x > 0.99"))
    close(u, space.interpolate("((x > 0.27) + (x > 0.73)) / 2"), 1e-5)
