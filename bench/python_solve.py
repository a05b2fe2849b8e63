#!/usr/bin/env python3
"""Times Poisson's problem in Weft, NGSolve or scikit-fem, from no mesh to the solution, and prints its L2 error.

The solution is sin 3πx sin 4πy sin 5πz on the unit cube, which has CELLS³ equal hexahedra.
"""

import argparse
import math
import os
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

A, B, C = 3 * math.pi, 4 * math.pi, 5 * math.pi
EIGENVALUE, NORM, TOLERANCE = A * A + B * B + C * C, math.sqrt(1 / 8), 1e-8

# The unknowns, and a function that measures the error.
Solved = tuple[int, Callable[[], float]]


def with_weft(weft: Any, order: int, cells: int) -> Solved:
    index = np.arange((cells + 1) ** 3).reshape((cells + 1,) * 3)
    corners = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]
    hexahedra = np.stack([index[i : i + cells, j : j + cells, k : k + cells].ravel() for i, j, k in corners], axis=1)
    mesh = weft.Mesh(np.indices(index.shape).reshape(3, -1).T / cells, {"hexahedron": hexahedra})
    exact = f"sin({A} * x) * sin({B} * y) * sin({C} * z)"
    result = weft.solve(mesh, order=order, rhs=f"{EIGENVALUE} * {exact}", dirichlet=0, tol=TOLERANCE)
    return result.dofs, lambda: weft.Domain(result.space, points=order + 3).distance(result.solution, exact)


def with_ngsolve(ng: Any, order: int, cells: int) -> Solved:
    """Static condensation, and conjugate gradients with BDDC."""
    mesh = import_module("ngsolve.meshes").MakeStructured3DMesh(hexes=True, nx=cells)
    space = ng.H1(mesh, order=order, dirichlet=".*")
    u, v = space.TnT()
    exact = ng.sin(A * ng.x) * ng.sin(B * ng.y) * ng.sin(C * ng.z)
    a = ng.BilinearForm(ng.grad(u) * ng.grad(v) * ng.dx, symmetric=True, condense=True)
    bddc = ng.Preconditioner(a, "bddc", inverse="sparsecholesky")
    a.Assemble()
    f = ng.LinearForm(EIGENVALUE * exact * v * ng.dx(bonus_intorder=2)).Assemble()
    solution = ng.GridFunction(space)
    f.vec.data += a.harmonic_extension_trans * f.vec
    solution.vec.data = ng.CGSolver(a.mat, bddc.mat, tol=TOLERANCE, printrates=False) * f.vec
    solution.vec.data += a.harmonic_extension * solution.vec
    solution.vec.data += a.inner_solve * f.vec
    return space.ndof, lambda: math.sqrt(ng.Integrate((solution - exact) ** 2, mesh, order=2 * order + 4))


def with_skfem(skfem: Any, order: int, cells: int) -> Solved:
    """Conjugate gradients with PyAMG's smoothed aggregation. Its hexahedra end at order 2."""
    mesh = skfem.MeshHex.init_tensor(*[np.linspace(0, 1, cells + 1)] * 3)
    element = {1: skfem.ElementHex1, 2: skfem.ElementHex2}[order]()
    basis = skfem.Basis(mesh, element, intorder=2 * order)

    def exact(w: Any) -> Any:
        return np.sin(A * w.x[0]) * np.sin(B * w.x[1]) * np.sin(C * w.x[2])

    matrix = import_module("skfem.models").laplace.assemble(basis)
    load = skfem.LinearForm(lambda v, w: EIGENVALUE * exact(w) * v).assemble(basis)
    inner, b, solution, free = skfem.condense(matrix, load, D=basis.get_dofs())
    solution[free] = import_module("pyamg").smoothed_aggregation_solver(inner).solve(b, tol=TOLERANCE, accel="cg")

    def error() -> float:
        finer = skfem.Basis(mesh, element, intorder=2 * order + 2)
        square = skfem.Functional(lambda w: (w.u - exact(w)) ** 2)
        return math.sqrt(square.assemble(finer, u=finer.interpolate(solution)))

    return basis.N, error


def cpu_seconds() -> float:
    """With those of any compilers that have finished."""
    return time.process_time() + os.times().children_user + os.times().children_system


def main() -> None:
    solvers = {"weft": with_weft, "ngsolve": with_ngsolve, "skfem": with_skfem}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=solvers)
    parser.add_argument("order", type=int)
    parser.add_argument("cells", type=int)
    arguments = parser.parse_args()
    library = import_module(arguments.library)
    start = cpu_seconds()
    unknowns, error = solvers[arguments.library](library, arguments.order, arguments.cells)
    seconds = cpu_seconds() - start
    print(f"{unknowns} unknowns, {seconds:.3f} s of CPU time, relative error {error() / NORM:.2e}")


if __name__ == "__main__":
    main()
