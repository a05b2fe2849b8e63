"""Integrals over faces that see the cells beside them, for discontinuous Galerkin methods."""

from typing import Any

import numpy as np

from ._arrays import Floats, host_span
from ._calls import Owner, call, create, encode, expect
from ._formulas import Formula, Group, to_handle
from ._library import ffi, lib
from .domain import choose_rules, own_operator
from .errors import ArgumentError
from .function import Function
from .operators import Operator, check_linear, term_flags
from .space import Space


class Faces(Owner):
    """The sides of a space on all interior faces or, with `boundary`, on a group of the boundary or on all of it."""

    def __init__(self, space: Space, group: Group = None, *, boundary: bool = False, points: int | None = None) -> None:
        if group is not None and not boundary:
            raise ArgumentError("interior faces have no groups; for one of the boundary, add boundary=True")
        expect("the space", space, Space)
        self.space = space
        region = space.mesh._region(group, boundary) if boundary else ffi.NULL
        self._handle = create("faces", lib.weft_faces_create, space._handle, region, choose_rules(space.order, points))

    def _operator(self, function: Any, *arguments: Any) -> Operator:
        handle = create("operator", function, self._handle, *arguments)
        return Operator(self.space.context, handle, components=self.space.components)

    def _load(self, function: Any, *arguments: Any) -> Floats:
        b = np.zeros(self.space.size)
        call(function, self._handle, *arguments, host_span(b))
        return b

    def penalty(self, penalty: float, k: Formula | None = None) -> Operator:
        """Completes a diffusion to the symmetric interior penalty method."""
        return self._operator(lib.weft_faces_create_penalty, to_handle(k), penalty)

    def advection(self, b: Formula) -> Operator:
        """The upwind fluxes of the form "advection"."""
        return self._operator(lib.weft_faces_create_advection, to_handle(b, self.space.mesh.space_dimension))

    def convection(self, b: Formula) -> Operator:
        """Completes a convection to the upwind b . grad u."""
        return self._operator(lib.weft_faces_create_convection, to_handle(b, self.space.mesh.space_dimension))

    def term(self, function: Function, fields: str, /, *, symmetric: bool = False, nonlinear: bool = False) -> Operator:
        """Your own function, as for a domain. A plus sign names the second side, as in "u, u+, n, dx, v, v+"."""
        expect("the function", function, Function)
        handle = create("operator", lib.weft_faces_create_term, self._handle, function._handle, encode(fields))
        check_linear(handle, term_flags(symmetric, nonlinear))
        return own_operator(self.space, handle, function, nonlinear)

    def load(self, f: Formula) -> Floats:
        """The vector of (f, v) on the boundary."""
        return self._load(lib.weft_faces_add_load, to_handle(f, self.space.components))

    def dirichlet(self, g: Formula, penalty: float, k: Formula | None = None) -> Floats:
        """The right-hand side by which the penalty imposes u = g."""
        return self._load(lib.weft_faces_add_dirichlet, to_handle(k), penalty, to_handle(g, self.space.components))

    def inflow(self, g: Formula, b: Formula) -> Floats:
        """The right-hand side by which advection or convection imposes u = g where b points inwards."""
        return self._load(
            lib.weft_faces_add_inflow,
            to_handle(b, self.space.mesh.space_dimension),
            to_handle(g, self.space.components),
        )
