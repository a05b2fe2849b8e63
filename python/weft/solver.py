"""Krylov methods, multigrid and Newton's method."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import A, Array, Integers, Loan, as_indices, empty_like
from ._calls import Owner, as_integer, call, create, encode, expect, lock
from ._library import ffi, lib
from .maps import Map


class Solver(Owner):
    """Solves A x = b on the device, by "cg", "minres" or "gmres".

    fixed           the indices of unknowns that keep the values of the guess
    mean            for a map that takes constants to 0: weights w, to ask for the x with w . x = 0
    levels          pairs of a coarser map and its prolongation, from fine to coarse
    preconditioner  "multigrid", "jacobi", "none", a map or SciPy's operator. By default the first, if there are levels
    options         the library's others: coarse, restart and components

    `iterations`, `residual` and `newton_steps` are those of the latest solve.
    """

    __slots__ = ("_fixed", "_handle", "_map", "_parts", "_prepared", "_tol", "iterations", "newton_steps", "residual")

    def __init__(
        self,
        A: Map,
        *,
        fixed: ArrayLike | None = None,
        mean: Array | None = None,
        levels: Sequence[tuple[Map, Map]] = (),
        method: str = "cg",
        preconditioner: Any = None,
        tol: float = 1e-8,
        atol: float = 0,
        max_iterations: int = 10000,
        **options: str | int,
    ) -> None:
        if not isinstance(A, Map):
            raise TypeError(f"a solver takes a weft.Map, not {type(A).__name__}: see Map.from_scipy")
        A._require_linear("linear solver")
        indices = as_indices(() if fixed is None else fixed, "the fixed unknowns").flatten()
        handle = create("solver", lib.weft_solver_create_from_map, A._map)
        parts = [each for level in levels for each in level]
        call(lib.weft_solver_fix, handle, len(indices), ffi.from_buffer("int64_t[]", indices))
        if mean is not None:
            with lock, Loan(A.context) as loan:
                call(lib.weft_solver_fix_mean, handle, loan.vector(mean, "the weights of the mean"))
        for coarse, prolongation in levels:
            call(lib.weft_solver_add_map_level, handle, coarse._map, prolongation._map)
        if isinstance(preconditioner, str):
            options["preconditioner"] = preconditioner
        elif preconditioner is not None:
            is_own = isinstance(preconditioner, Map)
            parts.append(preconditioner if is_own else Map.from_scipy(preconditioner, device=A.context))
            call(lib.weft_solver_set_preconditioner, handle, parts[-1]._map)
        components = A._components if A.shape[0] % A._components == 0 else 1
        for key, value in {"method": method, "components": components, **options}.items():
            call(lib.weft_solver_set_option, handle, encode(key), encode(value))
        call(lib.weft_solver_set_limits, handle, tol, as_integer("max_iterations", max_iterations))
        call(lib.weft_solver_set_tolerances, handle, 0, atol)
        self._adopt(handle, A, indices, tol, parts)

    def _adopt(self, handle: Any, A: Map, fixed: Integers, tol: float, parts: Sequence[Map] = ()) -> None:
        self._handle = handle
        self._parts = (A, *parts)
        self._prepared: int | None = self._count_changes()
        self._map, self._fixed, self._tol = A, np.unique(fixed), tol
        self.iterations, self.newton_steps, self.residual = 0, 0, 1.0

    def _count_changes(self) -> int:
        return sum(part._count_changes() for part in self._parts)

    def _refresh(self) -> None:
        for part in self._parts:
            for inner in part._solvers:
                inner._refresh()
        if self._prepared != self._count_changes():
            call(lib.weft_solver_prepare, self._handle)
            self._prepared = self._count_changes()

    def _start(self, loan: Loan, like: A, guess: Array | None) -> tuple[A, Any]:
        x: A = empty_like(like, self._map.shape[0])
        span = loan.vector(x, "x", writes=True)
        if guess is None:
            call(lib.weft_fill, self._map.context._handle, span, 0)
        else:
            call(lib.weft_copy, self._map.context._handle, loan.vector_of(span[1], guess, "the guess"), span)
        return x, span

    def solve(self, b: A, guess: Array | None = None, *, transpose: bool = False) -> A:
        """The solution, in a new array of b's kind. The guess has the values of the fixed unknowns, and starts as 0."""
        iterations, residual = ffi.new("int64_t *"), ffi.new("double *")
        with lock, Loan(self._map.context) as loan:
            load = loan.vector(b, "b")
            x, span = self._start(loan, b, guess)
            self._refresh()
            try:
                call(lib.weft_solver_solve_transpose if transpose else lib.weft_solver_solve, self._handle, load, span)
            finally:
                call(lib.weft_solver_get_result, self._handle, iterations, residual)
                self.newton_steps, self.iterations, self.residual = 0, iterations[0], residual[0]
        return x

    def newton(self, F: Map, b: A, guess: Array | None = None, *, max_steps: int = 50) -> A:
        """`solve` for F(x) = b, by Newton's method. The solver must be that of F.jacobian(), whose state this moves."""
        expect("F", F, Map)
        newton = create("newton", lib.weft_newton_create, F._map, self._handle)
        call(lib.weft_newton_set_limits, newton, self._tol, as_integer("max_steps", max_steps))
        for changes in self._map._changes:
            changes.count += changes.of_state
        counts, residual = ffi.new("int64_t[2]"), ffi.new("double *")
        with lock, Loan(self._map.context) as loan:
            load = loan.vector(b, "b")
            x, span = self._start(loan, b, guess)
            try:
                call(lib.weft_newton_solve, newton, load, span)
            finally:
                call(lib.weft_newton_get_result, newton, counts, counts + 1, residual, ffi.NULL)
                self.newton_steps, self.iterations, self.residual = counts[0], counts[1], residual[0]
        return x

    @property
    def preconditioner(self) -> Map:
        """Such as one V-cycle. Like `inverse`, it is the identity on the fixed unknowns."""
        return self._as_map(lib.weft_map_create_preconditioner)

    @property
    def inverse(self) -> Map:
        """A whole solve from a guess of 0."""
        return self._as_map(lib.weft_map_create_inverse)

    def _as_map(self, function: Any) -> Map:
        made = Map(self._map.context, create("map", function, self._handle), self._parts)
        made._solvers = (self,)
        return made
