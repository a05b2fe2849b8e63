"""Matrix-free high-order finite elements for CPUs and GPUs.

`weft.solve` goes from a mesh to an answer. Below it are meshes, spaces, domains with their forms, and solvers.
`import weft.torch` adds applies and solves that PyTorch can differentiate.
"""

from ._calls import decode as _decode
from ._formulas import Formula
from ._library import lib as _lib
from .context import Context, default_context
from .domain import Domain
from .errors import (
    ArgumentError,
    CompileError,
    ConvergenceError,
    DeviceError,
    Error,
    FileError,
    FunctionError,
    OutOfMemoryError,
    UnsupportedError,
    WeftWarning,
)
from .faces import Faces
from .function import Function, Kernel
from .maps import Map
from .mesh import Mesh, MeshGroup
from .operators import Operator
from .problem import Problem, solve
from .result import Result
from .solver import Solver
from .space import Space, write_vtu

__version__ = _decode(_lib.weft_version())

__all__ = [
    "ArgumentError",
    "CompileError",
    "Context",
    "ConvergenceError",
    "DeviceError",
    "Domain",
    "Error",
    "Faces",
    "FileError",
    "Formula",
    "Function",
    "FunctionError",
    "Kernel",
    "Map",
    "Mesh",
    "MeshGroup",
    "Operator",
    "OutOfMemoryError",
    "Problem",
    "Result",
    "Solver",
    "Space",
    "UnsupportedError",
    "WeftWarning",
    "default_context",
    "solve",
    "write_vtu",
]
