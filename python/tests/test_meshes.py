"""Meshes from arrays and from meshio, and spaces on them."""

import numpy as np
import pytest

import weft
from conftest import MESHES, close, grid

SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]


def measures(mesh):
    space = weft.Space(mesh, 1)
    return {
        (group.dimension, group.number, group.name, group.elements): weft.Domain(
            space, group.number, boundary=group.dimension < mesh.dimension, points=4
        ).measure()
        for group in mesh.groups
    }


def test_groups_keep_their_names_and_numbers():
    expected = {(2, 1, "", 16): 0.5, (2, 2, "", 16): 0.5, (1, 3, "left", 4): 1, (1, 4, "right", 4): 1}
    assert measures(grid(4, triangles=True)) == pytest.approx(expected, rel=1e-13)
    assert grid(2).refine(2).cell_count == 64
    close(grid(2).bounds, [[0, 0], [1, 1]])


def test_a_curved_cell_has_its_area():
    points = [[0, 0], [1, 0], [0, 1], [0.5, -0.3], [0.5, 0.5], [0, 0.5]]
    mesh = weft.Mesh(points, {"triangle6": [range(6)]})
    close(weft.Domain(weft.Space(mesh, 2)).measure(), 0.5 + 2 / 3 * 0.3)


@pytest.mark.parametrize("name", ["bend-hex2.msh", "ball-tet2.msh", "t4.msh"])
def test_meshio_gives_the_mesh_of_the_file(name):
    meshio = pytest.importorskip("meshio")
    got, expected = weft.Mesh.from_meshio(meshio.read(MESHES / name)), weft.Mesh.read(MESHES / name)
    assert (got.cell_count, got.vertex_count, got.order) == (expected.cell_count, expected.vertex_count, expected.order)
    assert measures(got) == pytest.approx(measures(expected), rel=1e-12) and got.groups


def test_cells_that_meshio_leaves_in_gmshs_order_are_refused():
    meshio = pytest.importorskip("meshio")
    with pytest.raises(weft.UnsupportedError, match="Mesh.read"):
        weft.Mesh.from_meshio(meshio.read(MESHES / "le10.msh"))


def test_meshios_sets_and_tags_are_groups():
    meshio = pytest.importorskip("meshio")
    cells = [("triangle", [[0, 1, 2], [0, 2, 3]]), ("line", [[0, 3]])]
    mesh = meshio.Mesh(SQUARE, cells, cell_data={"part": [[0, 7], [7]]}, cell_sets={"lower": [[0], None]})
    expected = {(2, 0, "", 1): 0.5, (2, 7, "", 1): 0.5, (2, 8, "lower", 1): 0.5, (1, 7, "", 1): 1}
    assert measures(weft.Mesh.from_meshio(mesh, tags="part")) == pytest.approx(expected)
    close(weft.solve(mesh, dirichlet="x").energy, 1)


@pytest.mark.parametrize(
    ("points", "cells", "words"),
    [
        (SQUARE, {"quad": [[0, 1, 3, 2]]}, "tangled|flat"),
        (SQUARE, {"quad": [[1, 2, 3, 4]]}, "point 4"),
        (SQUARE, {"quad": [[0, 1, 2, -1]]}, "point -1"),
        (SQUARE, {"quad": [[0, 1, 2]]}, "3 points"),
        (SQUARE, {"quad": [0, 1, 2, 3]}, "a row for each"),
        (SQUARE, {"quad": [[0.0, 1, 2, 3]]}, "integers"),
        (SQUARE, {"square": [[0, 1, 2, 3]]}, "quad"),
        (SQUARE, {}, "cells"),
        (SQUARE, [[0, 1, 2, 3]], "dicts of shapes"),
        (np.transpose(SQUARE), {"quad": [[0, 1, 2, 3]]}, "1 to 3 coordinates"),
        ([[0, 0], [1, 0], [np.nan, 1]], {"triangle": [[0, 1, 2]]}, "finite"),
    ],
)
def test_bad_arrays_are_refused(points, cells, words):
    with pytest.raises((weft.Error, TypeError), match=words):
        weft.Mesh(points, cells)


def test_a_vector_is_evaluated_with_the_shape_of_its_points():
    space = weft.Space(grid(2), 2, components=2)
    u = space.interpolate(["x * y", "1 - y"])
    points = np.random.default_rng(1).random((3, 5, 2))
    x, y = points[..., 0], points[..., 1]
    close(space.evaluate(u, points), np.stack([x * y, 1 - y], axis=-1))
    close(space.evaluate(u, points, gradient=True)[..., 0, :], np.stack([y, x], axis=-1))
    assert np.isnan(space.evaluate(u, (2, 2), strict=False)).all()
    with pytest.raises(weft.ArgumentError, match="outside"):
        space.evaluate(u, (2, 2))
    close(u[space.boundary("right", component=0)], space.positions()[space.boundary("right", component=0), 1])
    assert len(space.boundary()) == 32


def test_the_curl_of_a_gradient_vanishes():
    mesh = grid(2)
    nodes, edges = weft.Space(mesh, 2), weft.Space(mesh, 2, "Hcurl")
    gradient = nodes.derivative(edges) @ nodes.interpolate("x * y")
    close(gradient, edges.interpolate("y, x"))
    close(weft.Domain(edges).form("curl_curl") @ gradient, np.zeros(edges.size))


def test_a_group_adds_no_cell():
    with pytest.raises(weft.ArgumentError, match="not among the cells"):
        weft.Mesh(SQUARE, {"triangle": [[0, 1, 2]]}, {"upper": {"triangle": [[0, 2, 3]]}})
