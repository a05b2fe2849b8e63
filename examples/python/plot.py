"""Draws a solution of order 4 on a curved mesh with Matplotlib, by evaluating it at each pixel."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import weft

result = weft.solve(Path(__file__).parent.parent / "meshes" / "plate-quad3.msh", order=4, rhs=1, dirichlet=0)

(left, bottom), (right, top) = result.space.mesh.bounds
x, y = np.meshgrid(np.linspace(left, right, 400), np.linspace(bottom, top, 400))
u = result.space.evaluate(result.solution, np.stack([x, y], axis=-1), strict=False)  # NaN outside the mesh

figure, axes = plt.subplots(figsize=(6, 3.2), layout="constrained")
figure.colorbar(axes.contourf(x, y, u, levels=16), label="u")
axes.set_aspect("equal")
figure.savefig("plate.png")
