"""Linear maps, which are SciPy's LinearOperators wherever SciPy is installed."""

import numbers
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import A, Array, Floats, Loan, as_floats, as_indices, copy, empty_like, host_span, to_host
from ._calls import Changes, Owner, call, callback, create, lock
from ._library import ffi, lib
from .context import Context, Device, default_context
from .errors import ArgumentError, UnsupportedError

if TYPE_CHECKING:
    from .operators import Term
    from .solver import Solver


class _WithoutSciPy:
    def __init__(self, dtype: "np.dtype[np.float64]", shape: tuple[int, int]) -> None:
        self.dtype, self.shape = dtype, shape

    def __add__(self, other: Any) -> Any:
        return NotImplemented

    __mul__ = __rmul__ = __matmul__ = __add__


if TYPE_CHECKING:
    LinearOperator = _WithoutSciPy
else:
    try:
        from scipy.sparse.linalg import LinearOperator
    except ImportError:
        LinearOperator = _WithoutSciPy


class Map(Owner, LinearOperator):
    """A map on vectors of float64, which `A @ x` applies. Domains, spaces, solvers and the `from_` methods make them.

    Sums, multiples, products and `A.T` are maps again, which stay on the device and follow their parts.
    """

    __array_ufunc__ = None  # so that NumPy leaves `numpy.float64(2) * A` to this class

    def __init__(
        self, context: Context, handle: Any, parts: Sequence["Map"] = (), assemble: Callable[[], Any] | None = None
    ) -> None:
        sizes = ffi.new("int64_t[2]")
        call(lib.weft_map_get_sizes, handle, sizes, sizes + 1)
        super().__init__(np.dtype(np.float64), (sizes[0], sizes[1]))
        self.context = context
        self._map = handle
        self._parts = tuple(parts)  # some have callbacks, which must stay alive
        self._assemble = assemble
        self._components: int = min((part._components for part in parts), default=1)
        self._changes: tuple[Changes, ...] = tuple(dict.fromkeys(each for part in parts for each in part._changes))
        self._terms: tuple[Term, ...] = tuple(each for part in parts for each in part._terms)
        self._solvers: tuple[Solver, ...] = tuple(dict.fromkeys(each for part in parts for each in part._solvers))
        self.is_linear: bool = all(part.is_linear for part in parts)

    @staticmethod
    def from_diagonal(entries: Array, *, device: Device = None) -> "Map":
        """The entries are copied."""
        context = default_context(device)
        with lock, Loan(context) as loan:
            handle = create("map", lib.weft_map_create_diagonal, context._handle, loan.vector(entries, "the entries"))
        own = Map(context, handle)
        return Map(context, handle, assemble=lambda: _sparse().diags(own.diagonal()))

    @staticmethod
    def from_blocks(blocks: Sequence[Sequence["Map | None"]]) -> "Map":
        """A system whose vectors are those of the blocks end to end. None is a block of zeros."""
        rows = [list(row) for row in blocks]
        parts = [block for row in rows for block in row if block is not None]
        if not parts or len({len(row) for row in rows}) != 1 or not all(isinstance(part, Map) for part in parts):
            raise ArgumentError("the blocks must be rows of one length, of maps or None")
        handles = [ffi.NULL if block is None else block._map for row in rows for block in row]
        handle = create("map", lib.weft_map_create_block, len(rows), len(rows[0]), handles)
        return Map(parts[0].context, handle, parts, lambda: _assemble_blocks(rows))

    @staticmethod
    def from_scipy(matrix: Any, *, device: Device = None) -> "Map":
        """Any matrix or LinearOperator, which Weft calls back with NumPy's arrays. On a GPU those are copies."""
        if len(getattr(matrix, "shape", ())) != 2:
            raise TypeError(f"a map, a matrix or a LinearOperator is needed, not {type(matrix).__name__}")
        context = default_context(device)
        callbacks = [
            _apply_callback(context, lambda x: matrix @ x),
            _apply_callback(context, lambda x: matrix.T @ x),
            ffi.NULL,
        ]
        if hasattr(matrix, "diagonal"):
            callbacks[2] = callback(
                "weft_vector_callback", lambda _, y: _deliver(context, matrix.diagonal(), y), lib.WEFT_ERROR_INTERRUPTED
            )
        arguments = context._handle, *matrix.shape, *callbacks, ffi.NULL, ffi.NULL
        made = _CallbackMap(context, create("map", lib.weft_map_create_callback, *arguments), (), lambda: matrix)
        made._callbacks = callbacks
        return made

    def apply(self, x: A, out: A | None = None, *, transpose: bool = False, add: bool = False) -> A:
        """A x, in `out` or in a new array of x's kind. With `add` it is added to `out`."""
        if transpose:
            self._require_linear("transpose")
        if add and out is None:
            raise ArgumentError("add needs an out to add to")
        with lock, Loan(self.context) as loan:
            source = loan.vector(x, "x")
            y: A = empty_like(x, self.shape[1 if transpose else 0]) if out is None else out
            flags = (lib.WEFT_TRANSPOSE if transpose else 0) | (lib.WEFT_ADD if add else 0)
            self._run(flags, source, loan.vector(y, "out", True))
        return y

    def _run(self, flags: int, x: Any, y: Any) -> None:
        for solver in self._solvers:
            solver._refresh()
        call(lib.weft_map_apply, self._map, flags, x, y)

    def diagonal(self) -> Floats:
        self._require_linear("diagonal")
        entries = np.empty(self.shape[0])
        self._find_diagonal(host_span(entries))
        return entries

    def _find_diagonal(self, entries: Any) -> None:
        call(lib.weft_map_diagonal, self._map, entries)

    def to_scipy(self) -> Any:
        """Assembles the matrix, as a scipy.sparse.csr_array."""
        self._require_linear("matrix")
        if self._assemble is None:
            raise UnsupportedError("a preconditioner or an inverse has no sparse matrix")
        return _sparse().csr_array(self._assemble())

    def constrained(self, fixed: ArrayLike, diagonal: float = 1) -> "Map":
        """The same with only `diagonal` in the rows and columns of some unknowns. Weft's solvers need no such map."""
        indices = as_indices(fixed, "the fixed unknowns").flatten()
        handle = create("map", lib.weft_map_create_constrained, self._map, host_span(indices))
        is_fixed = np.zeros(self.shape[0])
        is_fixed[indices] = 1

        def assemble() -> Any:
            free = _sparse().diags(1 - is_fixed)
            return free @ self.to_scipy() @ free + _sparse().diags(is_fixed)

        made = Map(self.context, handle, [self], assemble)
        if diagonal == 1:
            return made
        ones = Map.from_diagonal(is_fixed, device=self.context)
        return made - ones + diagonal * ones

    def update(self, **known: Array) -> None:
        """Copies new values into known functions of the terms. Solvers follow."""
        for name, values in known.items():
            terms = [term for term in self._terms if name in term.known]
            if not terms:
                raise ArgumentError(f"the operator has no known function {name!r}")
            with lock:
                own = copy(self.context, values, name)
                for term in terms:
                    term.update(name, own)

    def jacobian(self, state: Array | None = None) -> "Map":
        """The derivative of a weighted sum of terms, which Weft derives from their texts. A linear map is its own."""
        jacobian = self if self.is_linear else self._derive()
        if state is not None:
            jacobian.linearize(state)
        return jacobian

    def linearize(self, state: Array) -> None:
        """Moves a Jacobian to a state. Call it again, too, once anything else that its terms read has changed."""
        if any(each.of_state for each in self._changes):
            raise UnsupportedError("only a weighted sum passes a state on to its Jacobians: linearize those")

    def _derive(self) -> "Map":
        raise UnsupportedError("only a weighted sum of nonlinear terms has a jacobian")

    def _weigh_terms(self, name: str) -> list[tuple[float, "Term"]]:
        """Those that read a known function, with their weights in this map."""
        if any(name in term.known for term in self._terms):
            raise UnsupportedError(f"only a weighted sum of terms has a gradient with respect to {name}")
        return []

    def _require_linear(self, what: str) -> None:
        if not self.is_linear:
            raise UnsupportedError(f"a nonlinear operator has no {what}; its jacobian has")

    def _count_changes(self) -> int:
        return sum(each.count for each in self._changes)

    @property
    def T(self) -> "Map":
        self._require_linear("transpose")
        handle = create("map", lib.weft_map_create_transpose, self._map)
        return Map(self.context, handle, [self], lambda: self.to_scipy().T)

    @overload
    def __matmul__(self, other: "Map") -> "Map": ...
    @overload
    def __matmul__(self, other: A) -> A: ...
    def __matmul__(self, other: Any) -> Any:
        if isinstance(other, Map):
            handle = create("map", lib.weft_map_create_product, 2, [self._map, other._map])
            return Map(self.context, handle, [self, other], lambda: self.to_scipy() @ other.to_scipy())
        if isinstance(other, np.ndarray) and other.ndim == 2:
            return self._matmat(other)
        return super().__matmul__(other) if isinstance(other, LinearOperator) else self.apply(other)

    def __call__(self, x: A) -> A:
        return self @ x

    def __add__(self, other: "Map") -> "Map":
        if isinstance(other, Map):
            return _Sum([(1, self), (1, other)])
        return cast(Map, super().__add__(other))

    def __radd__(self, zero: int) -> "Map":
        """For `sum`."""
        return self if isinstance(zero, int) and zero == 0 else NotImplemented

    def __sub__(self, other: "Map") -> "Map":
        return self + -other

    def __mul__(self, weight: float) -> "Map":
        if isinstance(weight, numbers.Real):
            return _Sum([(float(weight), self)])
        return cast(Map, super().__mul__(weight))

    def __rmul__(self, weight: float) -> "Map":
        return self * weight if isinstance(weight, numbers.Real) else cast(Map, super().__rmul__(weight))

    def __truediv__(self, divisor: float) -> "Map":
        return self * (1 / divisor)

    def __neg__(self) -> "Map":
        return self * -1

    # SciPy's solvers call these, with arrays of any type and stride.
    def _matvec(self, x: Any, transpose: bool = False) -> Any:
        if np.iscomplexobj(x):
            self._require_linear("complex form")
            return self._matvec(x.real, transpose) + 1j * self._matvec(x.imag, transpose)
        return self.apply(as_floats(x, "x").ravel(), transpose=transpose)

    def _rmatvec(self, x: Any) -> Any:
        return self._matvec(x, transpose=True)

    def _matmat(self, columns: Any) -> Any:
        return np.array([self._matvec(column) for column in columns.T]).reshape(-1, self.shape[0]).T

    def _transpose(self) -> "Map":
        return self.T

    _adjoint = _transpose

    def __repr__(self) -> str:
        return f"<weft.Map of {self.shape[0]} by {self.shape[1]} on {self.context.device}>"


class _Sum(Map):
    def __init__(self, summands: list[tuple[float, Map]]) -> None:
        weights, parts = zip(*summands, strict=True)
        handle = create("map", lib.weft_map_create_sum, len(parts), weights, [part._map for part in parts])
        super().__init__(parts[0].context, handle, parts, lambda: sum(w * part.to_scipy() for w, part in summands))
        self._summands = summands

    def _derive(self) -> Map:
        if any(each.of_state for each in self._changes):
            raise UnsupportedError("a sum that holds a Jacobian has no jacobian, whose state would move that one too")
        return _Sum([(weight, part.jacobian()) for weight, part in self._summands])

    def linearize(self, state: Array) -> None:
        for part in self._parts:
            part.linearize(state)

    def _weigh_terms(self, name: str) -> list[tuple[float, "Term"]]:
        return [(weight * inner, term) for weight, part in self._summands for inner, term in part._weigh_terms(name)]


class _CallbackMap(Map):
    _callbacks: list[Any]


def _sparse() -> Any:
    return import_module("scipy.sparse")


def _assemble_blocks(rows: list[list[Map | None]]) -> Any:
    return _sparse().bmat([[None if block is None else block.to_scipy() for block in row] for row in rows])


def _deliver(context: Context, values: ArrayLike, span: Any) -> int:
    call(lib.weft_copy, context._handle, host_span(as_floats(values, "a callback's result").ravel()), span)
    return 0


def _apply_callback(context: Context, apply: Callable[[Floats], ArrayLike]) -> Any:
    # Any other status would be taken for a state outside a function's domain, or for a missing diagonal.
    return callback(
        "weft_apply_callback",
        lambda _, x, y: _deliver(context, apply(to_host(context, x)), y),
        lib.WEFT_ERROR_INTERRUPTED,
    )
