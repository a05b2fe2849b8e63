"""The lowest vibration modes of a clamped steel bar, by SciPy's LOBPCG with Weft's V-cycle as its preconditioner."""

import numpy as np
from scipy.sparse.linalg import lobpcg

import weft

LENGTH, WIDTH, HEIGHT = 1.0, 0.05, 0.03
YOUNG, DENSITY = 210e9, 7850.0


def bar(cells: int) -> weft.Mesh:
    """A row of hexahedra, whose first face is the group "wall"."""
    section = [(0, 0), (WIDTH, 0), (WIDTH, HEIGHT), (0, HEIGHT)]
    points = [(x, y, z) for x in np.linspace(0, LENGTH, cells + 1) for y, z in section]
    hexahedra = 4 * np.arange(cells)[:, None] + np.arange(8)
    return weft.Mesh(points, {"hexahedron": hexahedra}, {"wall": {"quad": [[0, 1, 2, 3]]}})


problem = weft.Problem(bar(20), physics="elasticity", order=4, young=YOUNG, poisson=0.3, dirichlet={"wall": 0})
K = problem.operator.constrained(problem.fixed)
M = weft.Domain(problem.space).mass(DENSITY).constrained(problem.fixed)

# All three maps keep the fixed unknowns apart, so those stay 0.
start = np.random.default_rng(1).standard_normal((problem.space.size, 4))
start[problem.fixed] = 0
squares, modes = lobpcg(K, start, B=M, M=problem.solver.preconditioner, largest=False, tol=1, maxiter=100)

frequencies = np.sqrt(squares) / (2 * np.pi)
print("frequencies in Hz:", *(f"{each:.2f}" for each in frequencies))
weft.write_vtu("modes.vtu", **{f"mode{i + 1}": (problem.space, mode.copy()) for i, mode in enumerate(modes.T)})
