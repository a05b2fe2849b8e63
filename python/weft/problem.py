"""Boundary value problems, stated with the options of the command."""

import os
import time
from contextlib import suppress
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Floats, Integers, Loan, as_doubles, device_vector, to_host
from ._calls import Changes, Owner, borrow, call, create, encode, expect, get, get_text, lock, record_warnings
from ._formulas import Formula, Group, to_pieces
from ._library import ffi, lib
from .context import Context, Device, default_context
from .errors import ArgumentError, FileError, UnsupportedError
from .function import Function
from .mesh import MeshLike, as_mesh
from .operators import Operator, term_flags
from .result import Result, as_points
from .solver import Solver
from .space import Space

_SUMMED_KEYS = ("neumann", "robin", "pressure")
_MATERIAL_KEYS = ("diffusion", "lambda", "mu", "young", "poisson", "plane")


class Problem(Owner):
    """A mesh, terms, conditions and loads, from which Weft builds the operator and the multigrid levels.

    The options are those of `weft solve`, such as order=4, physics="elasticity" or dirichlet={"left": 0}, apart
    from probe, output, allow_tangled and deterministic. Its `operator`, `solver` and `load` are those of the problem as it
    is when they are taken: after a change, take them again.
    """

    __slots__ = ("_changes", "_handle", "_is_linear", "_options", "_solver", "_space", "context")

    def __init__(self, mesh: MeshLike, /, *, device: Device = None, **options: Formula | None) -> None:
        self.context = default_context(device)
        self._handle = create("problem", lib.weft_problem_create, self.context._handle, as_mesh(mesh)._handle)
        self._options: dict[str, list[tuple[Group, str]]] = {}
        self._changes: tuple[Changes, ...] = ()
        self._is_linear = True
        self._space: Space | None = None
        self._solver: Solver | None = None
        self.set(**options)

    def set(self, **options: Formula | None) -> None:
        """Replaces all that each option had. None removes it."""
        for name, value in options.items():
            key = name.rstrip("_").replace("_", "-")
            pieces = [] if value is None else to_pieces(value)
            if key in _SUMMED_KEYS and len(pieces) > 1 and pieces[0][0] is None:
                raise ArgumentError(f"{key} cannot have None beside groups, to which it would add: name the others")
            with lock:
                before = self._options.get(key, [])
                try:
                    self._state(key, pieces)
                    self._options[key] = pieces
                except BaseException:
                    with suppress(ArgumentError):  # the key itself may be what was refused
                        self._state(key, before)
                        self._options[key] = before
                    raise

    def _state(self, key: str, pieces: list[tuple[Group, str]]) -> None:
        for group, text in [(None, None), *pieces]:
            call(lib.weft_problem_set, self._handle, encode(key), encode(group), encode(text))

    def add_term(
        self,
        function: Function,
        fields: str,
        group: Group = None,
        *,
        boundary: bool = False,
        symmetric: bool = False,
        nonlinear: bool = False,
    ) -> None:
        """Adds your own function on every multigrid level, as `Domain.term` takes it, but with no known functions."""
        expect("the function", function, Function)
        kind = lib.WEFT_BOUNDARY if boundary else lib.WEFT_CELLS
        flags = term_flags(symmetric, nonlinear)
        call(lib.weft_problem_add_term, self._handle, kind, encode(group), function._handle, encode(fields), flags)
        self._changes += (function._changes,)
        self._is_linear &= not nonlinear

    @property
    def space(self) -> Space:
        """On the refined mesh. Once it exists, physics, order, components, points and refine cannot change."""
        if self._space is None:
            self._space = Space._wrap(self.context, borrow("space", lib.weft_problem_get_space, self._handle))
        return self._space

    @property
    def operator(self) -> Operator:
        """The sum of the terms as they are now, with no unknown fixed."""
        handle = borrow("operator", lib.weft_problem_get_operator, self._handle)
        made = Operator(self.context, handle, components=self.space.components)
        made._changes, made.is_linear = self._changes, self._is_linear
        return made

    @property
    def solver(self) -> Solver:
        """The solver of that operator, with its fixed unknowns and multigrid levels."""
        if not self._is_linear:
            raise UnsupportedError("a nonlinear problem lends no solver")
        handle = borrow("solver", lib.weft_problem_get_solver, self._handle)
        if self._solver is None or self._solver._handle != handle:
            solver = Solver.__new__(Solver)
            solver._adopt(handle, self.operator, self.fixed, float(self._choice("tol", "1e-8")))
            if self._changes:
                solver._prepared = None
            self._solver = solver
        return self._solver

    @property
    def load(self) -> Floats:
        """The right-hand side."""
        with lock:
            return to_host(self.context, get("weft_span", lib.weft_problem_get_load, self._handle))

    @property
    def fixed(self) -> Integers:
        """The indices of the unknowns that Dirichlet conditions fix."""
        conditions = np.empty(self.space.size, np.intc)
        call(lib.weft_problem_get_fixed, self._handle, ffi.from_buffer("int[]", conditions))
        return np.flatnonzero(conditions)

    def impose(self, u: Array) -> None:
        """Puts the Dirichlet values into u, and leaves its other entries."""
        with lock, Loan(self.context) as loan:
            call(lib.weft_problem_impose, self._handle, loan.vector(u, "u", writes=True))

    def solve(self, guess: Array | None = None) -> Result:
        """With a nonlinear term it takes Newton's method."""
        with record_warnings() as warnings:
            result = self._solve(guess, _Phases(self.context), None)
        result.warnings = warnings
        return result

    def _solve(self, guess: Array | None, phases: "_Phases", probes: Floats | None) -> Result:
        with lock, Loan(self.context) as loan:
            call(lib.weft_problem_compile_ahead, self._handle)
            space = self.space
            phases.end("mesh")
            if probes is not None:  # better now than after a long solve
                nothing = (ffi.NULL, 0, 0, 0), *probes.shape, as_doubles(probes), ffi.NULL, ffi.NULL, ffi.NULL
                call(lib.weft_problem_probe, self._handle, *nothing)
            start = None if guess is None else loan.vector_of(space.size, guess, "the guess")
            with device_vector(self.context, lib.WEFT_FLOAT64, space.size) as u:
                if start:
                    call(lib.weft_copy, self.context._handle, start, u)
                else:
                    call(lib.weft_fill, self.context._handle, u, 0)
                call(lib.weft_operator_prepare, get("weft_operator *", lib.weft_problem_get_operator, self._handle), 0)
                get("weft_span", lib.weft_problem_get_load, self._handle)
                phases.end("setup")
                solver = get("weft_solver *", lib.weft_problem_get_solver, self._handle)
                phases.end("preconditioner")
                call(lib.weft_problem_solve, self._handle, u)
                phases.end("solve")
                result = self._measure(u, solver, phases.seconds)
            if probes is not None:
                result.probes = result.probe(probes)
            phases.end("measures")
        return result

    def _measure(self, u: Any, solver: Any, seconds: dict[str, float]) -> Result:
        def measure(key: str) -> float:
            return float(get("double", lib.weft_problem_measure, self._handle, encode(key), u))

        def info(key: str) -> str:
            return get_text(lib.weft_problem_get_info, self._handle, key)

        counts, norms = ffi.new("int64_t[2]"), ffi.new("double[4]")
        call(lib.weft_solver_get_result, solver, counts + 1, norms)
        call(lib.weft_solver_get_accuracy, solver, norms + 1, norms + 2, norms + 3)
        if not self._is_linear:
            newton = get("weft_newton *", lib.weft_problem_get_newton, self._handle)
            call(lib.weft_newton_get_result, newton, counts, counts + 1, norms, ffi.NULL)
        return Result(
            solution=to_host(self.context, u),
            space=self.space,
            _problem=self,
            _material=self._material(),
            device=self.context.device,
            elements=self.space.mesh.cell_count,
            dofs=self.space.size,
            volume=measure("volume"),
            solver=info("solver"),
            preconditioner=self._choice("preconditioner", "multigrid"),
            levels=int(info("levels")),
            coarse=info("coarse"),
            coarse_dofs=int(info("coarse_dofs")),
            smoother=info("smoother"),
            smoothing_steps=int(info("smoothing_steps")),
            cycle_precision=info("cycle_precision"),
            newton_steps=counts[0],
            iterations=counts[1],
            residual=norms[0],
            scaled_residual=norms[1],
            true_residual=norms[2],
            rounding_error=norms[3],
            energy=measure("energy"),
            zero_mean=info("zero_mean") == "1",
            l2_error=measure("l2_error") if self._options.get("exact") else None,
            reactions=self._reactions(u),
            probes=[],
            seconds=seconds,
            path=self.operator.path,
        )

    def _reactions(self, u: Any) -> dict[str, list[float]]:
        groups = [group for group, _ in self._options.get("dirichlet", [])]
        if self.space.kind != "H1" or not groups:
            return {}
        sums = np.empty((len(groups), self.space.components))
        call(lib.weft_problem_get_reactions, self._handle, u, len(groups), as_doubles(sums))
        return {
            "boundary" if group is None else str(group): row for group, row in zip(groups, sums.tolist(), strict=True)
        }

    def _choice(self, key: str, default: str) -> str:
        return self._options[key][0][1].replace("_", "-") if self._options.get(key) else default

    def _physics(self) -> str:
        return self._choice("physics", "poisson")

    def _material(self) -> dict[str, Any]:
        return {key: self._options.get(key, []) for key in _MATERIAL_KEYS}


class _Phases:
    def __init__(self, context: Context) -> None:
        self.seconds = dict.fromkeys(("mesh", "setup", "preconditioner", "solve", "measures", "output", "total"), 0.0)
        self._start = time.perf_counter()
        self._context = context

    def end(self, phase: str) -> None:
        self._context.synchronize()
        total = time.perf_counter() - self._start
        self.seconds[phase], self.seconds["total"] = total - self.seconds["total"], total


def _check_output(output: str | os.PathLike[str], mesh: MeshLike) -> None:
    if isinstance(mesh, (str, os.PathLike)) and os.path.isfile(output) and os.path.samefile(output, mesh):
        raise ArgumentError(f"the output {output} is the input mesh, which writing would destroy")
    if os.path.isdir(output) or not os.access(
        output if os.path.exists(output) else os.path.dirname(output) or ".", os.W_OK
    ):
        raise FileError(f"cannot write {output}: it is a directory, or its own is missing or read-only")


def solve(
    mesh: MeshLike,
    /,
    *,
    probe: ArrayLike | None = None,
    output: str | os.PathLike[str] | None = None,
    allow_tangled: bool = False,
    device: Device = None,
    deterministic: bool = False,
    **options: Formula | None,
) -> Result:
    """Does what `weft solve` does, with its options as keywords and a dict for tags.

    The mesh is a file, a Mesh or meshio's. `probe` is a point or a list of them, and `lambda` is spelt `lambda_`.

    >>> weft.solve("bend-hex2.msh", order=4, rhs=1, dirichlet={"inlet": 0, "outlet": "x * y"}).energy
    """
    if deterministic and isinstance(device, Context):
        raise ArgumentError("with a context of your own, deterministic is an option of that context")
    context = Context(cast(str | None, device), deterministic=True) if deterministic else default_context(device)
    phases = _Phases(context)
    with record_warnings() as warnings:
        problem = Problem(as_mesh(mesh, allow_tangled), device=context, **options)
        if output is not None:
            _check_output(output, mesh)
        result = problem._solve(None, phases, None if probe is None else as_points(probe))
        if output is not None:
            result.write_vtu(output)
    phases.end("output")
    result.warnings = warnings
    return result
