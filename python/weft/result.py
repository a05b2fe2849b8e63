"""What a problem's solve gives."""

import os
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, as_doubles, as_floats, host_span
from ._calls import call, encode
from ._library import ffi, lib
from .errors import ArgumentError
from .space import Space

if TYPE_CHECKING:
    from .problem import Problem

Probe = dict[str, list[float]]


@dataclass(eq=False)
class Result:
    """The solution as a vector of `space`, and the keys of the command's JSON."""

    solution: Floats = field(repr=False)
    space: Space = field(repr=False)
    _problem: "Problem" = field(repr=False)
    _material: dict[str, Any] = field(repr=False)
    device: str
    path: str
    elements: int
    dofs: int
    volume: float
    solver: str
    preconditioner: str
    levels: int
    coarse: str
    coarse_dofs: int
    smoother: str
    smoothing_steps: int
    cycle_precision: str
    newton_steps: int  # 0 for a linear problem
    iterations: int
    residual: float
    scaled_residual: float
    true_residual: float
    rounding_error: float
    energy: float
    zero_mean: bool
    l2_error: float | None
    reactions: dict[str, list[float]]
    probes: list[Probe]
    seconds: dict[str, float]
    warnings: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """All but the solution and its space, as plain values."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}

    def _lend_problem(self) -> Any:
        if self._problem._material() != self._material:
            raise ArgumentError("the problem's material has changed since this solve, and so have fluxes and stresses")
        return self._problem._handle

    def write_vtu(self, path: str | os.PathLike[str]) -> None:
        """Writes the command's file for ParaView, with the flux or the stress."""
        call(lib.weft_problem_write_vtu, self._lend_problem(), host_span(self.solution), encode(os.fspath(path)))

    def probe(self, points: ArrayLike) -> list[Probe]:
        """For each point its "u" and "gradient", and any "stress", "curl" or "divergence"."""
        at, dimension = as_points(points), self.space.mesh.space_dimension
        physics = self._problem._physics()
        values, stresses = np.empty((len(at), self.space._width)), np.empty((len(at), 6))
        gradients = np.empty((len(at), self.space._width, dimension))
        results = (
            as_doubles(values),
            as_doubles(gradients),
            as_doubles(stresses) if physics == "elasticity" else ffi.NULL,
        )
        call(
            lib.weft_problem_probe, self._lend_problem(), host_span(self.solution), *at.shape, as_doubles(at), *results
        )
        columns = {"point": at[:, :dimension], "u": values, "gradient": gradients}
        if physics == "elasticity":
            columns["stress"] = stresses
        elif physics == "maxwell":
            planes = [(1, 2), (2, 0), (0, 1)][0 if dimension == 3 else 2 :]
            columns["curl"] = np.stack([gradients[:, j, i] - gradients[:, i, j] for i, j in planes], axis=1)
        elif physics == "grad-div":
            columns["divergence"] = np.trace(gradients, axis1=1, axis2=2)
        return [{key: np.ravel(column[index]).tolist() for key, column in columns.items()} for index in range(len(at))]


def as_points(points: ArrayLike) -> Floats:
    at = np.atleast_2d(as_floats(points, "the points"))
    if at.ndim != 2:
        raise ArgumentError(f"the points need a row of coordinates each, not the shape {at.shape}")
    return at
