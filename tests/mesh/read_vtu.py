"""Reads files from tests/mesh/vtu with VTK, and checks the field inside every cell and the mesh's measure.

usage: read_vtu.py FILE MEASURE [FILE MEASURE]...
"""

import importlib
import math
import sys
from typing import Any

# By name, so that type checks do not need VTK.
core: Any = importlib.import_module("vtkmodules.vtkCommonCore")
xml: Any = importlib.import_module("vtkmodules.vtkIOXML")
verdict: Any = importlib.import_module("vtkmodules.vtkFiltersVerdict")


def field_error(grid: Any) -> float:
    """The largest error at a point inside each cell. Order 4 holds a quadratic exactly on quadratic cells."""
    values = grid.GetPointData().GetScalars()
    worst = 0.0
    for index in range(grid.GetNumberOfCells()):
        cell = grid.GetCell(index)
        position = [0.0] * 3
        weights = [0.0] * cell.GetNumberOfPoints()
        cell.EvaluateLocation(core.reference(0), [0.13, 0.29, 0.41], position, weights)
        value = sum(weight * values.GetValue(cell.GetPointId(n)) for n, weight in enumerate(weights))
        x, y, z = position
        error = abs(value - (x * x - 2 * y * z + 3 * y))
        worst = max(worst, error) if math.isfinite(error) else math.inf
    return worst


def measure(grid: Any) -> float:
    """The area or volume of the straight pieces that VTK cuts the cells into."""
    sizes = verdict.vtkCellSizeFilter()
    sizes.SetInputData(grid)
    sizes.ComputeSumOn()
    sizes.Update()
    sums = sizes.GetOutput().GetFieldData()
    return float(sums.GetArray("Area").GetValue(0) + sums.GetArray("Volume").GetValue(0))


def main() -> int:
    failed = False
    for path, expected in zip(sys.argv[1::2], sys.argv[2::2]):
        reader = xml.vtkXMLUnstructuredGridReader()
        reader.SetFileName(path)
        reader.Update()
        error, found = field_error(reader.GetOutput()), measure(reader.GetOutput())
        print(f"{path}: error {error:.1e}, measure {found} for {expected}")
        failed |= not (error < 1e-10 and abs(found / float(expected) - 1) < 5e-3)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
