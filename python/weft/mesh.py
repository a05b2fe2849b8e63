"""Meshes from files, arrays and meshio."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import as_doubles, as_floats, as_indices
from ._calls import Owner, as_integer, call, choose, create, decode, encode, warn
from ._formulas import Group
from ._library import ffi, lib
from .errors import ArgumentError, UnsupportedError

# meshio's names of VTK's cell types, by the dimension of the cells.
_TYPES = (
    {"vertex": 1},
    {"line": 3, "line3": 21, "line4": 35, "VTK_LAGRANGE_CURVE": 68},
    {"triangle": 5, "quad": 9, "triangle6": 22, "quad8": 23, "quad9": 28}
    | {"VTK_LAGRANGE_TRIANGLE": 69, "VTK_LAGRANGE_QUADRILATERAL": 70},
    {"tetra": 10, "hexahedron": 12, "wedge": 13, "pyramid": 14, "tetra10": 24, "hexahedron20": 25, "wedge15": 26}
    | {"pyramid13": 27, "pyramid14": 27, "hexahedron27": 29, "wedge18": 32}
    | {"VTK_LAGRANGE_TETRAHEDRON": 71, "VTK_LAGRANGE_HEXAHEDRON": 72, "VTK_LAGRANGE_WEDGE": 73},
)
_KINDS = {name: (code, dimension) for dimension, types in enumerate(_TYPES) for name, code in types.items()}
_LEFT_IN_GMSH_ORDER = ("wedge18", "pyramid14")
_USUAL_TAGS = ("gmsh:physical", "CellEntityIds", "medit:ref")


class MeshGroup(NamedTuple):
    dimension: int
    number: int
    name: str
    elements: int


class _Elements(NamedTuple):
    kind: str
    indices: ArrayLike
    number: int | None = None
    name: str | None = None


class Mesh(Owner):
    """Cells, which may be curved, and groups of cells and faces. `Mesh.read` reads a file.

    `points` has a row of 1 to 3 coordinates for each point. `cells` has rows of point indices under meshio's names
    of the shapes, such as "triangle" or "hexahedron27", in VTK's order. `groups` has such a dict under each name or
    number. The arrays are copied, and checked as a file is.
    """

    def __init__(
        self,
        points: ArrayLike,
        cells: Mapping[str, ArrayLike],
        groups: Mapping[Any, Mapping[str, ArrayLike]] | None = None,
        *,
        allow_tangled: bool = False,
    ) -> None:
        if not all(isinstance(each, Mapping) for each in [cells, *(groups or {}).values()]):
            raise TypeError('cells and each group are dicts of shapes, such as {"triangle": indices}')
        lists = [_Elements(*each) for each in cells.items()]
        for group, members in (groups or {}).items():
            label = (None, group) if isinstance(group, str) else (int(group), None)
            lists += [_Elements(*each, *label) for each in members.items()]
        self._adopt(_create(points, lists, allow_tangled))
        if self.cell_count > sum(
            len(np.asarray(rows)) for kind, rows in cells.items() if _KINDS[kind][1] == self.dimension
        ):
            raise ArgumentError("a group has a cell that is not among the cells")

    @staticmethod
    def read(path: str | os.PathLike[str], *, allow_tangled: bool = False) -> "Mesh":
        """Reads Gmsh, MFEM, VTU or legacy VTK."""
        flags = lib.WEFT_ALLOW_TANGLED * bool(allow_tangled)
        return Mesh._wrap(_warn_of_tangles(create("mesh", lib.weft_mesh_read_with, encode(os.fspath(path)), flags)))

    @staticmethod
    def from_meshio(mesh: Any, *, tags: str | None = None, allow_tangled: bool = False) -> "Mesh":
        """Groups are its cell sets, and the numbers in the cell data `tags`, by default Gmsh's or Medit's."""
        if not hasattr(mesh, "cell_sets"):
            raise TypeError(f"from_meshio takes a meshio.Mesh, not {type(mesh).__name__}")
        if mesh.gmsh_periodic:
            raise UnsupportedError("a periodic mesh must come from its file: use Mesh.read")
        return Mesh._wrap(_create(mesh.points, list(_list_meshio(mesh, tags)), allow_tangled))

    @staticmethod
    def _wrap(handle: Any) -> "Mesh":
        mesh = Mesh.__new__(Mesh)
        mesh._adopt(handle)
        return mesh

    def _adopt(self, handle: Any) -> None:
        small, large = ffi.new("int[4]"), ffi.new("int64_t[2]")
        call(lib.weft_mesh_get_sizes, handle, small, small + 1, small + 2, large, large + 1, small + 3)
        self._handle = handle
        self.dimension: int = small[0]
        self.space_dimension: int = small[1]
        self.order: int = small[2]
        self.cell_count: int = large[0]
        self.vertex_count: int = large[1]
        self.groups = tuple(self._group(index) for index in range(small[3]))

    def _group(self, index: int) -> MeshGroup:
        dimension, large, name = ffi.new("int *"), ffi.new("int64_t[2]"), ffi.new("const char **")
        call(lib.weft_mesh_get_group, self._handle, index, dimension, large, name, large + 1)
        return MeshGroup(dimension[0], large[0], decode(name[0]), large[1])

    @property
    def bounds(self) -> Any:
        """The lower and the upper corner of the box around the nodes, as two rows."""
        corners = np.empty((2, 3))
        call(lib.weft_mesh_get_bounds, self._handle, as_doubles(corners[0]), as_doubles(corners[1]))
        return corners[:, : self.space_dimension]

    def refine(self, times: int = 1) -> "Mesh":
        """A new mesh in which every edge is halved so many times."""
        handle, times = self._handle, as_integer("times", times)
        call(lib.weft_mesh_check_limits, handle, times, 1)
        for _ in range(times):
            handle = create("mesh", lib.weft_mesh_refine, handle)
        return Mesh._wrap(handle)

    def _region(self, group: Group, boundary: bool) -> Any:
        kind = lib.WEFT_BOUNDARY if boundary else lib.WEFT_CELLS
        return create("region", lib.weft_region_create, self._handle, kind, encode(group))

    def __repr__(self) -> str:
        return f"<weft.Mesh of {self.cell_count} cells of dimension {self.dimension} and order {self.order}>"


MeshLike = Mesh | str | os.PathLike[str]


def as_mesh(mesh: MeshLike, allow_tangled: bool = False) -> Mesh:
    if isinstance(mesh, Mesh):
        return mesh
    if hasattr(mesh, "cell_sets"):
        return Mesh.from_meshio(mesh, allow_tangled=allow_tangled)
    return Mesh.read(mesh, allow_tangled=allow_tangled)


def _warn_of_tangles(handle: Any) -> Any:
    found = ffi.new("int64_t[2]")
    call(lib.weft_mesh_get_tangled, handle, found, found + 1)
    if found[0]:
        warn(f"the mesh has {found[0]} tangled cells, such as element {found[1]}: results near them are less accurate")
    return handle


def _create(points: ArrayLike, lists: list[_Elements], allow_tangled: bool) -> Any:
    given = as_floats(points, "the points")
    if given.ndim != 2 or not 1 <= given.shape[1] <= 3:
        raise ArgumentError(f"the points need a row of 1 to 3 coordinates each, not the shape {given.shape}")
    coordinates = np.zeros((len(given), 3))
    coordinates[:, : given.shape[1]] = given
    unnumbered = dict.fromkeys(each.name for each in lists if each.name and each.number is None)
    first_free = 1 + max((each.number or 0 for each in lists), default=0)
    numbers = {name: first_free + index for index, name in enumerate(unnumbered)}
    structs = []
    for kind, indices, number, name in lists:
        rows = as_indices(indices, f"the indices of {kind}")
        if rows.size == 0:
            continue
        if rows.ndim != 2:
            raise ArgumentError(f"the indices of {kind} need a row for each element, not the shape {rows.shape}")
        if number is not None and number < 0:
            raise ArgumentError(f"a group cannot have the number {number}")
        label = ffi.new("char[]", encode(name)) if name else ffi.NULL
        group = numbers.get(name or "", -1) if number is None else number
        code = choose("a shape", kind, _KINDS)[0]
        structs.append((code, rows.shape[1], len(rows), ffi.from_buffer("int64_t[]", rows), group, label))
    arguments = len(coordinates), as_doubles(coordinates), len(structs), ffi.new("weft_vtk_list[]", structs)
    flags = lib.WEFT_ALLOW_TANGLED * bool(allow_tangled)
    return _warn_of_tangles(create("mesh", lib.weft_mesh_create_from_vtk, *arguments, flags))


def _list_meshio(mesh: Any, tags: str | None) -> Iterator[_Elements]:
    usual = next((mesh.cell_data[key] for key in _USUAL_TAGS if key in mesh.cell_data), None)
    numbers = choose("tags", tags, mesh.cell_data) if tags else usual
    is_from_gmsh = "gmsh:geometrical" in mesh.cell_data
    physical = {name: tuple(map(int, data)) for name, data in mesh.field_data.items() if np.shape(data) == (2,)}
    names = {} if tags else {number_and_dimension: name for name, number_and_dimension in physical.items()}
    for index, block in enumerate(mesh.cells):
        if block.type not in _KINDS or (is_from_gmsh and block.type in _LEFT_IN_GMSH_ORDER):
            raise UnsupportedError(
                f"meshio's {block.type} is not in VTK's order, or unknown: try Mesh.read on the file"
            )
        yield _Elements(block.type, block.data)
        own = as_indices(numbers[index] if numbers else [], "the tags").ravel()
        for number in map(int, np.unique(own)):
            if tags or number > 0:  # the others mean none
                yield _Elements(
                    block.type, block.data[own == number], number, names.get((number, _KINDS[block.type][1]))
                )
        for name, members in mesh.cell_sets.items():
            if not name.startswith("gmsh:") and members[index] is not None:
                rows = block.data[as_indices(members[index], f"the cell set {name}")]
                yield _Elements(block.type, rows, physical[name][0] if name in physical and not tags else None, name)
