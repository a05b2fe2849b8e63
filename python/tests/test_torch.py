"""PyTorch's derivatives, against its own finite differences and dense matrices."""

import numpy as np
import pytest

import weft
from conftest import close, grid, noise
from test_functions import AXPY

torch = pytest.importorskip("torch")
pytest.importorskip("weft.torch")

functional, forward_ad = torch.autograd.functional, torch.autograd.forward_ad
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


def same(got, expected, tolerance=1e-9):
    close(got.detach().cpu().numpy(), expected.detach().cpu().numpy(), tolerance)


def push_forward(function, x, direction):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(function(forward_ad.make_dual(x, direction))).tangent


def gradient(function, x):
    return torch.autograd.grad(function(x), x, create_graph=True)[0]


def backward_twice(function, x, direction):
    x = x.detach().requires_grad_()
    (gradient(function, x) @ direction).backward()
    return x.grad


# The ways to more than a gradient, for a function with one value.
FURTHER = {
    "backward twice": backward_twice,
    "hessian": lambda f, x, _: functional.hessian(f, x),
    "hvp": lambda f, x, v: functional.hvp(f, x, v)[1],
    "vhp": lambda f, x, v: functional.vhp(f, x, v)[1],
    "jvp": lambda f, x, v: functional.jvp(f, x, v)[1],
    "forward": push_forward,
    "forward over reverse": lambda f, x, v: push_forward(lambda y: gradient(f, y), x, v),
    "reverse over forward": lambda f, x, v: gradient(lambda y: push_forward(f, y, v), x),
    "forward in the backward pass alone": lambda f, x, v: push_forward(
        lambda scale: torch.autograd.grad(f(x), x, scale)[0], v[0], v[1]
    ),
}


def with_cubes(function):
    """The second sum keeps a derivative from failing just because Weft's share of it is missing."""
    return lambda x: (function(x) ** 3).sum() + (x**3).sum()


def dense(A):
    return torch.tensor(np.array([A @ column for column in np.eye(A.shape[1])]).T, device=DEVICE)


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


@pytest.mark.parametrize("way", FURTHER)
def test_linear_calls_have_every_derivative(way):
    A, k, fixed = drift(0)[0], tensor(4, 3).detach(), SPACE.boundary("left")
    P, solver = weft.Space(SPACE.mesh, 1).transfer(SPACE), weft.Solver(A, fixed=fixed, method="gmres", tol=1e-13)
    A.update(k=k)
    matrix, prolongation = dense(A), dense(P)
    is_fixed = torch.tensor(np.isin(np.arange(25), fixed), device=DEVICE)
    system = torch.where(is_fixed[:, None], torch.eye(25, device=DEVICE), matrix)

    def with_weft(x):
        u = weft.torch.apply(P, x)
        y = weft.torch.solve(solver, u**2, u.sin(), k=k) + weft.torch.solve(solver, u) + weft.torch.apply(A, u)
        A.update(k=2 * k)  # which no derivative may see
        return y

    def with_matrices(x):
        u = prolongation @ x
        return torch.linalg.solve(system, torch.where(is_fixed, u.sin(), u**2 + u)) + matrix @ u

    x, direction = tensor(9, 1), tensor(9, 2).detach()
    same(*(FURTHER[way](with_cubes(each), x, direction) for each in (with_weft, with_matrices)))


def test_a_solve_with_a_free_mean_has_a_hessian():
    K, weights = CELLS.diffusion(), CELLS.load(1)
    solver, balance = weft.Solver(K, mean=weights, tol=1e-13), CELLS.diffusion("1 + x")
    matrix = torch.linalg.solve(dense(K) + torch.tensor(np.outer(weights, weights), device=DEVICE), dense(balance))
    functions = lambda y: weft.torch.solve(solver, weft.torch.apply(balance, y)), lambda y: matrix @ y
    same(*(functional.hessian(with_cubes(each), tensor(25, 1)) for each in functions))


@pytest.mark.parametrize("case", ["nonlinear apply", "newton", "known of an apply", "known of a solve"])
def test_other_calls_have_a_gradient_and_refuse_more(case):
    A, b = 50 * CELLS.mass() + drift(0 if "known" in case else 0.5)[0], tensor(25, 3).detach()
    solver = weft.Solver(A.jacobian(), method="gmres", tol=1e-12)
    function = {
        "nonlinear apply": lambda x: weft.torch.apply(A, x),
        "newton": lambda x: weft.torch.newton(solver, A, x),
        "known of an apply": lambda x: weft.torch.apply(A, b, k=x[:4]),
        "known of a solve": lambda x: weft.torch.solve(solver, b, k=x[:4]),
    }[case]
    x, direction = tensor(25, 1), tensor(25, 2).detach()
    # The gradient that a sum hands on is a constant.
    for loss in (with_cubes(function), lambda x: function(x).sum() + (x**3).sum()):
        same(gradient(loss, x), torch.autograd.grad(loss(x), x)[0])
        for way in FURTHER.values():
            with pytest.raises(weft.UnsupportedError, match="only first derivatives"):
                way(loss, x, direction)


def test_a_mixed_derivative_is_refused():
    A, x, k = drift(0)[0], tensor(25, 1), tensor(4, 2)
    for function in (weft.torch.apply, lambda A, x, k: weft.torch.solve(weft.Solver(A, method="gmres"), x, k=k)):
        y = function(A + CELLS.mass(), x, k=k).sum() + x.sum() * k.sum()
        of_x, of_k = torch.autograd.grad(y, (x, k), create_graph=True)
        for first, other in ((of_x, k), (of_k, x)):
            with pytest.raises(weft.UnsupportedError, match="only first derivatives"):
                torch.autograd.grad(first.sum(), other)


def test_transforms_are_refused():
    A, x = drift(0)[0], tensor(25, 1).detach()
    for function in (lambda x: weft.torch.apply(A, x).sum(), lambda k: weft.torch.apply(A, x, k=k[:4]).sum()):
        for transform in (torch.func.grad, torch.func.jacrev, torch.func.jacfwd, torch.func.hessian):
            with pytest.raises(weft.UnsupportedError, match="torch.func"):
                transform(function)(x)
        for trace in (torch.func.linearize, torch.jit.trace):
            with pytest.raises(weft.UnsupportedError, match="cannot be traced"):
                trace(function, x)
        with pytest.raises(weft.UnsupportedError, match="vectorize"):
            functional.jacobian(function, x, vectorize=True)


def test_a_gradient_without_memory_is_zeros():
    A, x, k = drift(0)[0] + CELLS.mass(), tensor(25, 1), tensor(4, 2)
    for y in (weft.torch.apply(A, x, k=k), weft.torch.solve(weft.Solver(A, method="gmres"), x, x, k=k)):
        assert not torch.cat(torch.autograd.grad(torch.sgn(y).sum(), (x, k))).any()
    zeros, y = torch._efficientzerotensor(26, dtype=torch.float64, device=DEVICE)[1:], x.detach().clone()
    weft.Kernel(AXPY)(25, 2, zeros, y)
    assert torch.equal(y, x) and not (A @ zeros).any()
    with pytest.raises(weft.ArgumentError, match="read-only"):
        A.apply(y, zeros)


def test_autograd_notices_a_write_and_no_read():
    M, axpy, problem = CELLS.mass(), weft.Kernel(AXPY), weft.Problem(SPACE.mesh, order=2, dirichlet=1)
    weights, x = tensor(25, 1), tensor(25, 2).detach()
    for write in (
        lambda y: M.apply(x, y),
        lambda y: (2 * M).apply(x, y[:], add=True),
        lambda y: axpy(25, 2, x, y),
        problem.impose,
    ):
        y = x.clone()
        read, written = weights @ x, weights @ y
        write(y)
        same(torch.autograd.grad(read, weights)[0], x)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            written.backward()
        with torch.inference_mode():
            inferred = x.clone()
            write(inferred)
            same(inferred, y)
            same(weft.torch.apply(M, inferred), M @ y)


def test_no_tensor_is_read_after_its_call():
    def results(spoil):
        k, state, entries, weights = (tensor(length, length).detach().exp() for length in (4, 25, 25, 25))
        A, F = drift(0)[0], drift(0.5)[0]
        maps = [F.jacobian(state), weft.Map.from_diagonal(entries)]
        maps.append(weft.Solver(CELLS.diffusion(), mean=weights, tol=1e-13).inverse @ CELLS.diffusion("1 + x"))
        x = tensor(25, 1)
        y = weft.torch.apply(A, x, k=k.requires_grad_())
        for each in (k, state, entries, weights) if spoil else ():
            each.detach()[0] = 7
        y *= 2
        return torch.cat([*torch.autograd.grad(y @ y, (x, k)), *(each @ x.detach() for each in (A, *maps))])

    same(results(spoil=True), results(spoil=False))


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
    with pytest.raises(weft.ArgumentError, match="weft.torch"):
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
    with pytest.raises(weft.ArgumentError, match="x needs a derivative.*weft.torch"):
        CELLS.mass() @ tensor(25, 1)
    with pytest.raises(weft.ArgumentError, match="b needs a derivative.*weft.torch"):
        push_forward(weft.Solver(CELLS.mass()).solve, tensor(25, 1).detach(), tensor(25, 2).detach())
