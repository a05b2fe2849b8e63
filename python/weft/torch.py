"""Applies and solves that PyTorch can differentiate, through the transpose.

A keyword gives new values to a known function of the operator's terms, as `Map.update` does, and gets its
gradient too. Tensors are vectors of float64, on the host or on the context's GPU.

Higher derivatives and forward mode need a linear map whose known functions need no derivative.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import torch
from torch import Tensor

from ._arrays import needs_derivative
from ._calls import lock
from .errors import UnsupportedError
from .maps import Map
from .solver import Solver

__all__ = ["apply", "newton", "solve"]

_Gradients = tuple[Tensor | None, ...]


def apply(A: Map, /, x: Tensor, **known: Tensor) -> Tensor:
    """A x, or A(x) for a nonlinear operator."""
    with lock:
        return _run(_Apply, _State(A, known), x, *known.values())[0]


def solve(solver: Solver, /, b: Tensor, guess: Tensor | None = None, **known: Tensor) -> Tensor:
    """`solver.solve`. The gradient of the guess is that of its fixed values."""
    with lock:
        return _run(_Solve, _State(solver._map, known), solver, None, b, guess, *known.values())


def newton(solver: Solver, F: Map, /, b: Tensor, guess: Tensor | None = None, **known: Tensor) -> Tensor:
    """`solver.newton`, likewise. The backward pass is one linear solve, with the Jacobian at the solution."""
    with lock:
        return _run(_Solve, _State(F, known), solver, F, b, guess, *known.values())


def _run(function: Any, *arguments: object) -> Tensor:
    _refuse_transforms(*arguments)
    result: Tensor = function.apply(*arguments)
    return result


def _refuse_transforms(*arguments: object) -> None:
    """Their tensors have no data to lend, and a trace would record a result as a constant."""
    if torch._C._get_tracing_state() or torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY):
        raise UnsupportedError("weft.torch cannot be traced, as by torch.func.linearize or torch.jit.trace")
    if torch._C._are_functorch_transforms_active():
        raise UnsupportedError("weft.torch does not work under torch.func or vmap: use torch.autograd")
    if any(isinstance(each, Tensor) and torch._C._functorch.is_legacy_batchedtensor(each) for each in arguments):
        raise UnsupportedError("weft.torch takes no batches of derivatives: leave out vectorize and is_grads_batched")


def _refuse_derivative() -> NoReturn:
    raise UnsupportedError(
        "weft.torch has only first derivatives in reverse mode for a nonlinear operator, or where a known function "
        "needs a derivative: no second ones, no jvp and no forward mode"
    )


def _plain(tensor: Tensor) -> Tensor:
    """Autograd passes expanded and lazily negated views."""
    if not isinstance(tensor, Tensor):
        raise TypeError(f"weft.torch takes tensors, not {type(tensor).__name__}")
    return tensor.detach().resolve_neg().contiguous()


def _keep_fixed(solver: Solver, vector: Tensor) -> Tensor:
    fixed = torch.from_numpy(solver._fixed).to(vector.device)
    return vector.new_zeros(len(vector)).index_copy(0, fixed, vector[fixed])


class _State:
    """What a map read in the forward pass, which a loop may have replaced before the backward one."""

    def __init__(self, A: Map, known: dict[str, Tensor]) -> None:
        _refuse_transforms(*known.values())
        self.terms = [A._weigh_terms(name) for name in known]
        A.update(**{name: _plain(each) for name, each in known.items()})
        self.A, self.names, self.devices = A, tuple(known), [each.device for each in known.values()]
        self.known = [dict(term.known) for term in A._terms]
        self.changes = A._count_changes()
        self.is_linear = A.is_linear and not any(needs_derivative(torch, each) for each in known.values())

    @contextmanager
    def restored(self) -> Iterator[None]:
        if self.changes != self.A._count_changes():
            raise UnsupportedError("a function's parameters or a Jacobian's state changed after the forward pass")
        with lock:
            latest = [dict(term.known) for term in self.A._terms]
            try:
                for term, known in zip(self.A._terms, self.known, strict=True):
                    term.restore(known)
                yield
            finally:
                for term, known in zip(self.A._terms, latest, strict=True):
                    term.restore(known)

    def linear(self, method: Callable[..., Tensor], x: Tensor, transpose: bool = False) -> Tensor:
        return _run(_Linear, self, method, transpose, x)

    def pull_back(self, u: Tensor, weights: Tensor, needed: tuple[bool, ...]) -> list[Tensor | None]:
        gradients: list[Tensor | None] = [None] * len(needed)
        for index, name in enumerate(self.names):
            if needed[index]:
                _refuse_transforms(weights)
                shares = [weight * term.pull_back(name, u, _plain(weights)) for weight, term in self.terms[index]]
                gradients[index] = torch.stack(shares).sum(0).to(self.devices[index])
        return gradients

    def seal(self, gradients: _Gradients, *sources: Tensor) -> _Gradients:
        """Unless the call was linear, these depend on their sources in ways that autograd has not seen."""
        if self.is_linear:
            return gradients
        return tuple(None if each is None else _run(_Sealed, each, *sources) for each in gradients)


class _Linear(torch.autograd.Function):
    """An apply or a solve within a derivative. Its own derivatives are itself and its transpose."""

    @staticmethod
    def forward(ctx: Any, state: _State, method: Callable[..., Tensor], transpose: bool, x: Tensor) -> Tensor:
        ctx.state, ctx.method, ctx.transpose = state, method, transpose
        with state.restored():
            return method(_plain(x), transpose=transpose)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> _Gradients:
        return None, None, None, ctx.state.linear(ctx.method, gradient, not ctx.transpose)

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor) -> Any:
        return ctx.state.linear(ctx.method, tangents[3], ctx.transpose)


class _Sealed(torch.autograd.Function):
    """A gradient that refuses to be differentiated.

    It takes its sources as inputs. `once_differentiable` does not, so autograd may skip its error and give zeros.
    """

    @staticmethod
    def forward(ctx: Any, gradient: Tensor, *sources: Tensor) -> Tensor:
        return gradient.detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> NoReturn:
        _refuse_derivative()

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor) -> NoReturn:
        _refuse_derivative()


class _Apply(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, state: _State, x: Tensor, *values: Tensor) -> tuple[Tensor, Tensor]:
        y = state.A.apply(_plain(x))
        # An output leads autograd to all inputs. Saving y or the values would forbid changing them in place.
        anchor = y.new_empty(0)
        ctx.state = state
        ctx.save_for_backward(x, anchor)
        return y, anchor

    @staticmethod
    def backward(ctx: Any, gradient: Tensor, _: Tensor) -> _Gradients:
        state: _State = ctx.state
        (x, anchor), of_x = ctx.saved_tensors, None
        with state.restored():
            if ctx.needs_input_grad[1]:
                jacobian = state.A if state.A.is_linear else state.A.jacobian(_plain(x))
                of_x = state.linear(jacobian.apply, gradient, transpose=True)
            of_known = state.pull_back(_plain(x), gradient, ctx.needs_input_grad[2:])
        return state.seal((None, of_x, *of_known), gradient, anchor)

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor) -> tuple[Tensor, Tensor]:
        if not ctx.state.is_linear:
            _refuse_derivative()
        of_y = ctx.state.linear(ctx.state.A.apply, tangents[1])
        return of_y, of_y.new_empty(0)


class _Solve(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, state: _State, solver: Solver, F: Map | None, b: Tensor, guess: Tensor | None, *values: Tensor
    ) -> Tensor:
        load, start = _plain(b), None if guess is None else _plain(guess)
        ctx.state, ctx.solver, ctx.guess_device = state, solver, None if start is None else start.device
        x = solver.solve(load, start) if F is None else solver.newton(F, load, start)
        ctx.save_for_backward(x)
        return x

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> _Gradients:
        state: _State = ctx.state
        solver, (x,), of_guess = ctx.solver, ctx.saved_tensors, None
        with state.restored():
            if not state.A.is_linear:
                solver._map.linearize(_plain(x))
            adjoint = state.linear(solver.solve, gradient, transpose=True)
            if ctx.needs_input_grad[4]:
                residual = gradient - state.linear(solver._map.apply, adjoint, transpose=True)
                of_guess = _keep_fixed(solver, residual).to(ctx.guess_device)
            of_known = state.pull_back(_plain(x), -adjoint, ctx.needs_input_grad[5:])
        return state.seal((None, None, None, adjoint, of_guess, *of_known), gradient, x)

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor) -> Tensor:
        state: _State = ctx.state
        solver, of_b, of_guess = ctx.solver, tangents[3], tangents[4]
        if not state.is_linear:
            _refuse_derivative()
        if ctx.guess_device is None:
            return state.linear(solver.solve, of_b)
        of_fixed = _keep_fixed(solver, of_guess.to(of_b.device))
        return of_fixed + state.linear(solver.solve, of_b - state.linear(solver._map.apply, of_fixed))
