"""Finite element spaces, and their vectors at points and in files."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Floats, Integers, Loan, as_doubles, as_floats, host_span
from ._calls import Owner, as_integer, call, choose, create, encode, keep, lock
from ._formulas import Formula, Group, to_handle
from ._library import ffi, lib
from .context import Context, Device, default_context
from .errors import ArgumentError
from .mesh import Mesh, MeshLike, as_mesh
from .operators import Operator

_KINDS = {
    "H1": lib.WEFT_H1,
    "L2": lib.WEFT_L2,
    "Hcurl": lib.WEFT_HCURL,
    "Hdiv": lib.WEFT_HDIV,
    "L2-integral": lib.WEFT_L2_INTEGRAL,
}


class Space(Owner):
    """Elements of an order on a mesh. The kind is "H1", "L2", "Hcurl", "Hdiv" or "L2-integral".

    A vector has `size` entries: all nodes of the first component, then those of the next. Nodes are not
    in the order of the mesh's points: see `positions`.
    """

    def __init__(
        self, mesh: MeshLike, order: int = 1, kind: str = "H1", *, components: int = 1, device: Device = None
    ) -> None:
        mesh, context = as_mesh(mesh), default_context(device)
        arguments = context._handle, mesh._handle, choose("the kind of a space", kind, _KINDS)
        sizes = as_integer("the order", order), as_integer("components", components)
        self._adopt(context, create("space", lib.weft_space_create, *arguments, *sizes))

    @staticmethod
    def _wrap(context: Context, handle: Any) -> "Space":
        space = Space.__new__(Space)
        space._adopt(context, handle)
        return space

    def _adopt(self, context: Context, handle: Any) -> None:
        small, nodes = ffi.new("int[2]"), ffi.new("int64_t *")
        mesh, kind = ffi.new("weft_mesh **"), ffi.new("weft_continuity *")
        call(lib.weft_space_get_sizes, handle, small, small + 1, nodes)
        call(lib.weft_space_get_mesh, handle, ffi.NULL, mesh, kind)
        self._handle = handle
        self.context = context
        self.mesh = Mesh._wrap(keep(mesh[0]))
        self.kind = next(name for name, code in _KINDS.items() if code == kind[0])
        self.order: int = small[0]
        self.components: int = small[1]
        self.size: int = small[1] * nodes[0]
        # The components of a function's value.
        self._width = self.mesh.space_dimension if self.kind in ("Hcurl", "Hdiv") else self.components

    def positions(self) -> Floats:
        """A row of coordinates for each node."""
        count = ffi.new("int64_t *", self.size // self.components)
        positions = np.empty((self.mesh.space_dimension, count[0]))
        call(lib.weft_space_get_nodes, self._handle, ffi.NULL, count, ffi.NULL, as_doubles(positions))
        return positions.T

    def boundary(self, group: Group = None, *, component: int | None = None) -> Integers:
        """The indices of the unknowns on a group of faces, or on the whole boundary. By default, of all components."""
        if component is not None and component not in range(self.components):
            raise ArgumentError(f"there is no component {component}: the space has {self.components}")
        region, count = self.mesh._region(group, boundary=True), ffi.new("int64_t *")
        call(lib.weft_space_get_nodes, self._handle, region, count, ffi.NULL, ffi.NULL)
        nodes = np.empty(count[0], np.int64)
        call(lib.weft_space_get_nodes, self._handle, region, count, ffi.from_buffer("int64_t[]", nodes), ffi.NULL)
        components = range(self.components) if component is None else [component]
        return np.concatenate([nodes + each * (self.size // self.components) for each in components])

    def interpolate(self, formula: Formula) -> Floats:
        u = np.zeros(self.size)
        call(lib.weft_space_interpolate, self._handle, ffi.NULL, to_handle(formula, self._width), host_span(u))
        return u

    def evaluate(self, u: Array, points: ArrayLike, *, gradient: bool = False, strict: bool = True) -> Floats:
        """The values of u at points, whose last axis has the coordinates.

        A vector adds an axis for its components, and `gradient` a last one for the derivatives. A point outside the
        mesh is an error, or without `strict` gets NaN.
        """
        at, dimension = as_floats(points, "the points"), self.mesh.space_dimension
        if at.shape[-1:] != (dimension,):
            raise ArgumentError(f"the points need {dimension} coordinates on their last axis, not the shape {at.shape}")
        result = np.empty(at.shape[:-1] + (self._width,) * (self._width > 1) + (dimension,) * bool(gradient))
        results = (ffi.NULL, as_doubles(result)) if gradient else (as_doubles(result), ffi.NULL)
        count = at.size // dimension
        cells = ffi.NULL if strict else ffi.new("int[]", count)
        with lock, Loan(self.context) as loan:
            call(lib.weft_space_evaluate, self._handle, loan.vector(u, "u"), count, as_doubles(at), *results, cells)
        return result

    def transfer(self, to: "Space") -> Operator:
        """Interpolates into a space on this mesh or on its refinement, as a multigrid level needs."""
        return Operator(self.context, create("operator", lib.weft_space_create_transfer, self._handle, to._handle))

    def derivative(self, to: "Space") -> Operator:
        """The exact gradient, curl or divergence, into the next space of the de Rham sequence."""
        return Operator(self.context, create("operator", lib.weft_space_create_derivative, self._handle, to._handle))

    def __repr__(self) -> str:
        return f"<weft.Space {self.kind} of order {self.order} with {self.size} unknowns>"


Field = tuple[Space, Array]


def check_fields(fields: dict[str, Field]) -> None:
    for name, field in fields.items():
        if not (isinstance(field, tuple) and len(field) == 2 and isinstance(field[0], Space)):
            raise TypeError(f"{name} must be a pair of a space and a vector of it")


def name_fields(loan: Loan, fields: dict[str, Field]) -> list[tuple[Any, Any, Any]]:
    """Initialisers of weft_named_field, which must outlive the structs."""
    return [
        (ffi.new("char[]", encode(name)), space._handle, loan.vector(values, name))
        for name, (space, values) in fields.items()
    ]


def write_vtu(path: str | os.PathLike[str], /, **fields: Field) -> None:
    """Writes vectors of spaces on one mesh for ParaView, as in write_vtu("u.vtu", temperature=(space, u))."""
    check_fields(fields)
    if not fields:
        raise ArgumentError("there are no fields to write")
    space = next(iter(fields.values()))[0]
    with lock, Loan(space.context) as loan:
        named = name_fields(loan, fields)
        structs = ffi.new("weft_named_field[]", named)
        call(lib.weft_mesh_write_vtu, space.mesh._handle, encode(os.fspath(path)), len(named), structs)
