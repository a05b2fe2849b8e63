"""Finds a plate's conductivity from its temperatures, with PyTorch's gradients through Weft's solve."""

import numpy as np
import torch

import weft
import weft.torch

CONDUCTION = """
WEFT_FUNCTION(conduction) { // (exp(k) grad u, grad v)
  WEFT_FOREACH_POINT (q, n)
    WEFT_FOR (d, 2) out[0][d * n + q] = exp(in[1][q]) * in[0][d * n + q] * in[2][q];
  return 0;
}"""

mesh = weft.Mesh([(0, 0), (1, 0), (1, 1), (0, 1)], {"quad": [[0, 1, 2, 3]]}).refine(2)
temperatures, conductivities = weft.Space(mesh, order=3), weft.Space(mesh, order=1)
cells, wall = weft.Domain(temperatures), temperatures.boundary()
heating = cells.load(1)

# The measurements come from the true conductivity, whose logarithm is k.
truth = "x - 2 * x * y"
measured = torch.from_numpy(weft.Solver(cells.diffusion(f"exp({truth})"), fixed=wall, tol=1e-12).solve(heating))

start = np.zeros(conductivities.size)
A = cells.term(weft.Function(CONDUCTION), "grad u, k, dx, grad v", k=(conductivities, start), symmetric=True)
solver = weft.Solver(A, fixed=wall, tol=1e-12)
k = torch.tensor(start, requires_grad=True)
optimiser = torch.optim.LBFGS([k], max_iter=400, tolerance_change=1e-12, line_search_fn="strong_wolfe")


def misfit() -> torch.Tensor:
    optimiser.zero_grad()
    u = weft.torch.solve(solver, torch.from_numpy(heating), k=k)
    loss = ((u - measured) ** 2).sum() / (measured**2).sum() * 1e4
    torch.autograd.backward(loss)
    return loss


before = weft.Domain(conductivities).distance(start, truth)
optimiser.step(misfit)  # type: ignore[no-untyped-call]
print(f"the error of k fell from {before:.3f} to {weft.Domain(conductivities).distance(k.detach(), truth):.1e}")
