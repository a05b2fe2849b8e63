"""PyTorch's gradients, against its own finite differences."""

import numpy as np
import pytest

import weft
from conftest import close, grid, noise

torch = pytest.importorskip("torch")
pytest.importorskip("weft.torch")

DEVICE = weft.default_context().device
SOURCE = """
WEFT_FUNCTION(drift) { // (exp(k) grad u, grad v) + (k du/dx + s u^2, v)
  const double s = *(const double *)parameters;
  WEFT_FOREACH_POINT (q, n) {
    const weft_scalar u = in[0][q], k = in[2][q], dx = in[3][q];
    out[0][q] = (k * in[1][q] + s * u * u) * dx;
    WEFT_FOR (d, 2) out[1][d * n + q] = exp(k) * in[1][d * n + q] * dx;
  }
  return 0;
}"""
SPACE = weft.Space(grid(2), 2)
CELLS, PIECES = weft.Domain(SPACE), weft.Space(SPACE.mesh, 0, "L2")


def tensor(length, seed):
    return torch.tensor(noise(length, seed=seed), device=DEVICE, requires_grad=True)


def drift(s):
    function = weft.Function(SOURCE, parameters=s)
    return CELLS.term(function, "u, grad u, k, dx, v, grad v", k=(PIECES, noise(4)), nonlinear=s != 0), function


def check(function, *inputs):
    assert torch.autograd.gradcheck(function, inputs, eps=1e-5, atol=1e-7, rtol=1e-6, nondet_tol=1e-10)


def test_a_rectangular_map():
    A = 2 * CELLS.mass("1 + x") @ weft.Space(SPACE.mesh, 1).transfer(SPACE)
    check(lambda x: weft.torch.apply(A, x), tensor(9, 1))


def test_a_nonlinear_term_and_its_coefficient():
    F = CELLS.mass() - drift(0.5)[0] / 3
    check(lambda x, k: weft.torch.apply(F, x, k=k), tensor(25, 1), tensor(4, 2))


def test_a_solve_with_fixed_values_and_a_coefficient():
    solver = weft.Solver(drift(0)[0], fixed=SPACE.boundary("left"), method="gmres", tol=1e-13)
    check(lambda b, guess, k: weft.torch.solve(solver, b, guess, k=k), tensor(25, 1), tensor(25, 2), tensor(4, 3))


def test_two_implicit_steps_of_a_nonlinear_problem():
    F = 50 * CELLS.mass() + 2 * drift(0.5)[0]
    solver = weft.Solver(F.jacobian(), fixed=SPACE.boundary("left"), method="gmres", tol=1e-12)

    def steps(u, k):
        for scale in (0.1, 0.2):
            u = weft.torch.newton(solver, F, weft.torch.apply(50 * CELLS.mass(), u), guess=u, k=scale * k)
        return u.sum()

    check(steps, tensor(25, 1), tensor(4, 2))
    y = weft.torch.solve(solver, tensor(25, 1)).sum()
    solver.newton(F, noise(25))
    with pytest.raises(weft.UnsupportedError, match="changed after the forward pass"):
        y.backward()


def test_a_solve_with_a_free_mean():
    solver, balance = weft.Solver(CELLS.diffusion(), mean=CELLS.load(1), tol=1e-13), CELLS.diffusion("1 + x")
    check(lambda y: weft.torch.solve(solver, weft.torch.apply(balance, y)), tensor(25, 1))


def test_each_step_of_a_loop_has_its_own_coefficient():
    A, function = drift(0)

    def steps(x, first, second):
        return weft.torch.apply(A, weft.torch.apply(A, weft.torch.apply(A, x, k=first)), k=second)

    inputs = tensor(25, 1), tensor(4, 2), tensor(4, 3)
    check(lambda x, second: steps(x, inputs[1], second), inputs[0], inputs[2])
    y = steps(*inputs).sum()
    function.parameters = 0
    with pytest.raises(weft.UnsupportedError, match="changed after the forward pass"):
        y.backward()


def test_tensors_are_used_in_place_on_their_stream(gpu):
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    M = weft.Domain(weft.Space(grid(4), 2, device=gpu)).mass()
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(81, dtype=torch.float64, device="cuda")
        for _ in range(2):
            x.zero_()
            torch.cuda._sleep(200_000_000)
            x += 3
            y = M @ x
            waited = torch.cuda.current_stream().query()
            close(y.sum().item(), 3)
    assert y.device == x.device and not waited
    close(M.apply(torch.nn.Parameter(x, requires_grad=False), np.empty(81)).sum(), 3)
    with pytest.raises((BufferError, RuntimeError), match="detach"):
        M @ x.clone().requires_grad_()
    with pytest.raises((BufferError, RuntimeError), match="strided"):
        M @ x.to_sparse()
    with pytest.raises(weft.ArgumentError, match="contiguous"):
        M @ x.repeat(2)[::2]
    with pytest.raises(weft.ArgumentError, match="is on cuda:0, but the context is on cpu"):
        weft.Domain(weft.Space(grid(4), 2, device=weft.Context("cpu"))).mass() @ x


def test_what_dlpack_cannot_tell_is_not_dropped_in_silence():
    with pytest.raises(weft.ArgumentError, match="resolve_neg"):
        CELLS.mass() @ torch._neg_view(tensor(25, 1).detach())
    with pytest.raises((BufferError, RuntimeError), match="detach"):
        CELLS.mass() @ tensor(25, 1)
