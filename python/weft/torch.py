"""Applies and solves that PyTorch can differentiate, through the transpose.

A keyword gives new values to a known function of the operator's terms, as `Map.update` does, and gets its
gradient too. Tensors are vectors of float64, on the host or on the context's GPU.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from ._calls import lock
from .errors import UnsupportedError
from .maps import Map
from .solver import Solver

__all__ = ["apply", "newton", "solve"]


def apply(A: Map, /, x: Tensor, **known: Tensor) -> Tensor:
    """A x, or A(x) for a nonlinear operator."""
    return _run(_Apply, A, tuple(known), x, *known.values())


def solve(solver: Solver, /, b: Tensor, guess: Tensor | None = None, **known: Tensor) -> Tensor:
    """`solver.solve`. The gradient of the guess is that of its fixed values."""
    return _run(_Solve, solver, None, tuple(known), b, guess, *known.values())


def newton(solver: Solver, F: Map, /, b: Tensor, guess: Tensor | None = None, **known: Tensor) -> Tensor:
    """`solver.newton`, likewise. The backward pass is one linear solve, with the Jacobian at the solution."""
    return _run(_Solve, solver, F, tuple(known), b, guess, *known.values())


def _run(function: Any, *arguments: object) -> Tensor:
    result: Tensor = function.apply(*arguments)
    return result


def _plain(tensor: Tensor) -> Tensor:
    """Autograd passes expanded and lazily negated views."""
    if not isinstance(tensor, Tensor):
        raise TypeError(f"weft.torch takes tensors, not {type(tensor).__name__}")
    return tensor.detach().resolve_neg().contiguous()


class _State:
    """What a map read in the forward pass, which a loop may have replaced before the backward one."""

    def __init__(self, A: Map, names: tuple[str, ...], values: tuple[Tensor, ...]) -> None:
        self.terms = [A._weigh_terms(name) for name in names]
        A.update(**{name: _plain(each) for name, each in zip(names, values, strict=True)})
        self.A, self.names, self.devices = A, names, [each.device for each in values]
        self.known = [dict(term.known) for term in A._terms]
        self.changes = A._count_changes()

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

    def pull_back(self, u: Tensor, weights: Tensor, needed: tuple[bool, ...]) -> list[Tensor | None]:
        gradients: list[Tensor | None] = [None] * len(needed)
        for index, name in enumerate(self.names):
            if needed[index]:
                shares = [weight * term.pull_back(name, u, weights) for weight, term in self.terms[index]]
                gradients[index] = torch.stack(shares).sum(0).to(self.devices[index])
        return gradients


class _Apply(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, A: Map, names: tuple[str, ...], x: Tensor, *values: Tensor) -> Tensor:
        with lock:
            ctx.state = _State(A, names, values)
            ctx.save_for_backward(x)
            return A.apply(_plain(x))

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        A, x, weights, of_x = ctx.state.A, _plain(ctx.saved_tensors[0]), _plain(gradient), None
        with ctx.state.restored():
            if ctx.needs_input_grad[2]:
                of_x = (A if A.is_linear else A.jacobian(x)).apply(weights, transpose=True)
            return None, None, of_x, *ctx.state.pull_back(x, weights, ctx.needs_input_grad[3:])


class _Solve(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        solver: Solver,
        F: Map | None,
        names: tuple[str, ...],
        b: Tensor,
        guess: Tensor | None,
        *values: Tensor,
    ) -> Tensor:
        load, start = _plain(b), None if guess is None else _plain(guess)
        with lock:
            ctx.solver, ctx.state = solver, _State(solver._map if F is None else F, names, values)
            ctx.guess_device = None if start is None else start.device
            x = solver.solve(load, start) if F is None else solver.newton(F, load, start)
        ctx.save_for_backward(x)
        return x

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        solver, x, weights, of_guess = ctx.solver, _plain(ctx.saved_tensors[0]), _plain(gradient), None
        with ctx.state.restored():
            if not ctx.state.A.is_linear:
                solver._map.linearize(x)
            adjoint = solver.solve(weights, transpose=True)
            if ctx.needs_input_grad[4]:
                fixed = torch.from_numpy(solver._fixed).to(x.device)
                of_guess = torch.zeros_like(x)
                of_guess[fixed] = (weights - solver._map.apply(adjoint, transpose=True))[fixed]
                of_guess = of_guess.to(ctx.guess_device)
            return None, None, None, adjoint, of_guess, *ctx.state.pull_back(x, -adjoint, ctx.needs_input_grad[5:])
