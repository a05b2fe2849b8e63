"""Users' functions and kernels, their derivatives, and Newton's method."""

import numpy as np
import pytest

import weft
from conftest import close, grid, noise

GRADED = """
WEFT_FUNCTION(graded) { // (s k grad u, grad v)
  const double s = *(const double *)parameters;
  WEFT_FOREACH_POINT (q, n)
    WEFT_FOR (d, 2) out[0][d * n + q] = s * in[0][d * n + q] * in[1][q] * in[2][q];
  return 0;
}"""
CUBIC = """
WEFT_FUNCTION(cubic) {
  WEFT_FOREACH_POINT (q, n) out[0][q] = in[0][q] * in[0][q] * in[0][q] * in[1][q];
  return 0;
}"""
AXPY = "WEFT_KERNEL(axpy, int64_t n, double a, const double *x, double *y) { WEFT_FORALL (i, n) y[i] += a * x[i]; }"


def test_a_known_function_is_a_coefficient(space, cells):
    linear, function = weft.Space(space.mesh, 1), weft.Function(GRADED, parameters=1)
    k = linear.interpolate("1 + x")
    A = cells.term(function, "grad u, k, dx, grad v", k=(linear, k), symmetric=True)
    k[:] = 0
    solver, b = weft.Solver(A, fixed=space.boundary(), tol=1e-12), noise(space.size)

    def expected(k):
        return weft.Solver(cells.diffusion(k), fixed=space.boundary(), tol=1e-12).solve(b)

    close(solver.solve(b), expected("1 + x"), 1e-9)
    A.update(k=linear.interpolate("2 - y"))
    close(solver.solve(b), expected("2 - y"), 1e-9)
    nested = 2 * solver.preconditioner
    before = nested @ b
    function.parameters = [1e6]
    close(np.delete(nested @ b, space.boundary()), np.delete(before, space.boundary()) / 1e6)
    close(solver.solve(b), expected("1e6 * (2 - y)"), 1e-9)
    with pytest.raises(weft.ArgumentError, match="no known function 'c'"):
        A.update(c=k)
    with pytest.raises(weft.ArgumentError, match="25"):
        A.update(k=b)


def test_newton_finds_the_root(space, cells):
    cubic = cells.term(weft.Function(CUBIC), "u, dx, v", nonlinear=True)
    u, w = noise(space.size), noise(space.size, seed=1)
    close(cubic.jacobian(u) @ u, 3 * (cubic @ u))
    F, guess, fixed = cells.diffusion() + cubic, np.zeros(space.size), space.boundary()
    exact = space.interpolate("2 * x + y")
    guess[fixed] = exact[fixed]
    solver = weft.Solver((F / 2).jacobian(), fixed=fixed, tol=1e-11)
    close(solver.newton(F / 2, cells.load("(2 * x + y) ^ 3 / 2"), guess), exact, 1e-10)
    assert 2 < solver.newton_steps < 12
    close((cells.mass() - 2 * cubic).jacobian(u) @ u, cells.mass() @ u - 6 * (cubic @ u))
    with pytest.raises(weft.UnsupportedError, match="holds a Jacobian"):
        (cubic + cubic.jacobian(u)).jacobian(2 * u)
    for use in (lambda: F.T, F.diagonal, F.to_scipy, lambda: (2 * F).apply(w, transpose=True), lambda: weft.Solver(F)):
        with pytest.raises(weft.UnsupportedError, match="nonlinear"):
            use()


def test_a_problem_takes_a_nonlinear_term(space):
    problem = weft.Problem(space.mesh, order=2, rhs="(2 * x + y) ^ 3", dirichlet="2 * x + y", exact="2 * x + y")
    problem.set(preconditioner="jacobi")
    problem.add_term(weft.Function(CUBIC), "u, dx, v", nonlinear=True, symmetric=True)
    result = problem.solve()
    assert result.l2_error < 1e-8 and result.iterations > result.newton_steps > 2


def test_bad_functions_are_refused(space, cells):
    with pytest.raises(weft.ArgumentError, match="not linear.*nonlinear=True"):
        cells.term(weft.Function(CUBIC), "u, dx, v")
    with pytest.raises(weft.ArgumentError, match="reads its parameters"):
        weft.Function(GRADED)
    with pytest.raises(weft.ArgumentError, match="2 definitions"):
        weft.Function(GRADED + CUBIC)
    with pytest.raises(weft.CompileError, match="oops"):
        cells.term(weft.Function(CUBIC.replace("return 0", "return oops")), "u, dx, v")
    with pytest.raises(weft.ArgumentError, match="width|values"):
        cells.term(weft.Function(CUBIC, widths=([1, 1], [1])), "grad u, dx, v")
    function, elsewhere = weft.Function(GRADED + CUBIC, "cubic"), weft.Space(grid(4), 2)
    for fields, known, words in [
        ("u, dx, v", {"k": (space, noise(space.size))}, "no field reads"),
        ("u, x, dx, v", {"x": (space, noise(space.size))}, "cannot be named"),
        ("u, k, dx, v", {"k": (elsewhere, noise(space.size))}, "another mesh"),
        ("u, curl k, dx, v", {"k": (space, noise(space.size))}, "H.curl."),
        ("u, k, dx, v", {"k": noise(space.size)}, "a pair"),
    ]:
        with pytest.raises((weft.ArgumentError, TypeError), match=words):
            cells.term(function, fields, **known)


def test_kernels_of_one_name_stay_apart():
    add, subtract = weft.Kernel(AXPY), weft.Kernel(AXPY.replace("+=", "-="))
    x, y = np.arange(5.0), np.ones(5)
    add(5, 3, x, y)
    subtract(4, 0.5, x, y)
    close(y, [1, 3.5, 6, 8.5, 13])
    add(5, 1, x, x)
    close(x, [0, 2, 4, 6, 8])
    y.flags.writeable = False
    for arguments, error in [
        ((5, 3, x), TypeError),
        ((5.0, 3, x, x), TypeError),
        ((5, 3, x.astype(np.float32), x), TypeError),
        ((2, 3, x[::2], x), weft.ArgumentError),
        ((5, 3, x, y), weft.ArgumentError),
        ((2**63, 3, x, x), OverflowError),
    ]:
        with pytest.raises(error):
            add(*arguments)


def test_a_kernels_integers_are_checked():
    with pytest.raises(TypeError, match="uint8, not float64"):
        weft.Kernel(AXPY.replace("const double", "const uint8_t"))(1, 1, np.ones(1), np.ones(1))


def test_zeros_hide_no_nonlinear_term(space, cells):
    function = weft.Function(CUBIC.replace("in[1][q]", "in[1][q] * in[2][q]"))
    A = cells.term(function, "u, e, dx, v", e=(space, np.zeros(space.size)))
    with pytest.raises(weft.ArgumentError, match="not linear"):
        A.update(e=np.ones(space.size))
    assert not (A @ noise(space.size)).any()
