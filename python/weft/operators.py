"""Matrix-free operators, and the users' terms in them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast, overload

import numpy as np

from ._arrays import A, Array, Loan, host_span
from ._calls import Changes, call, create, encode, get, get_text, lock
from ._library import lib
from .context import Context
from .errors import ArgumentError
from .maps import Map, _sparse


class Operator(Map):
    """A form or a user's term, which runs as one fused kernel. A sum of operators is an operator."""

    def __init__(self, context: Context, handle: Any, parts: Sequence[Map] = (), components: int = 1) -> None:
        super().__init__(context, create("map", lib.weft_map_create_operator, handle), parts)
        self._handle = handle
        self._components = components

    @property
    def path(self) -> str:
        """How it runs: "fused" or "spilled" in a kernel compiled for it, or else "fallback"."""
        return get_text(lib.weft_operator_get_info, self._handle, "path")

    def _run(self, flags: int, x: Any, y: Any) -> None:
        call(lib.weft_operator_apply, self._handle, flags, x, y)

    def _find_diagonal(self, entries: Any) -> None:
        """That of its map may be only near the true one."""
        call(lib.weft_operator_diagonal, self._handle, entries)

    def to_scipy(self) -> Any:
        self._require_linear("matrix")
        count = get("int64_t", lib.weft_operator_coo_count, self._handle)
        rows, columns, values = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count)
        call(lib.weft_operator_coo_pattern, self._handle, host_span(rows), host_span(columns))
        call(lib.weft_operator_coo_values, self._handle, host_span(values))
        kept = (rows >= 0) & (columns >= 0)
        return _sparse().csr_array((values[kept], (rows[kept], columns[kept])), shape=self.shape)

    def _derive(self) -> "Operator":
        return _Jacobian(self)

    def _weigh_terms(self, name: str) -> list[tuple[float, "Term"]]:
        return [(1, term) for term in self._terms if name in term.known]

    @overload
    def __add__(self, other: "Operator") -> "Operator": ...
    @overload
    def __add__(self, other: Map) -> Map: ...
    def __add__(self, other: Map) -> Map:
        if not isinstance(other, Operator) or isinstance(self, _Jacobian) or isinstance(other, _Jacobian):
            return super().__add__(other)
        handle = create("operator", lib.weft_operator_create_sum, 2, [self._handle, other._handle])
        return Operator(self.context, handle, [self, other], self._components)


class _Jacobian(Operator):
    def __init__(self, residual: Operator) -> None:
        handle = create("operator", lib.weft_operator_create_jacobian, residual._handle)
        super().__init__(residual.context, handle, components=residual._components)
        self._changes = (Changes(of_state=True), *residual._changes)

    def linearize(self, state: Array) -> None:
        with lock, Loan(self.context) as loan:
            call(lib.weft_operator_linearize, self._handle, loan.vector(state, "the state"))
        self._changes[0].count += 1


# Makes a term's operator from its fields, the name of the function that is its u, and the values of the others.
Builder = Callable[[str, str, Mapping[str, Array]], Operator]


@dataclass(eq=False)
class Term:
    """A user's term with known functions, and what differentiating it takes."""

    context: Context
    handle: Any
    fields: str
    build: Builder
    known: dict[str, Array]  # copies, which are replaced and never changed
    flags: int
    _is_checked: bool = False
    _derivatives: dict[str, tuple[Operator, Map]] = field(default_factory=dict)

    def check(self) -> None:
        """A known function of zeros may hide what the term is, so it is tried until there is none."""
        if not self._is_checked:
            check_linear(self.handle, self.flags)
            self._is_checked = all(cast(Any, values).any() for values in self.known.values())

    def update(self, name: str, values: Array) -> None:
        before = self.known[name]
        self.restore({name: values})
        try:
            self.check()
        except BaseException:
            self.restore({name: before})
            raise

    def restore(self, known: Mapping[str, Array]) -> None:
        for name, values in known.items():
            if values is not self.known[name]:
                with lock, Loan(self.context) as loan:
                    call(lib.weft_operator_set_known, self.handle, encode(name), loan.vector(values, name))
                self.known[name] = values

    def pull_back(self, name: str, u: Array, weights: A) -> A:
        """The gradient of weights . term(u) with respect to a known function: it and u exchange their roles."""
        others = self.known | {name: u}
        if name not in self._derivatives:
            fields = re.sub(rf"\b(u|{name})\b", lambda match: name if match[0] == "u" else "u", self.fields)
            exchanged = self.build(fields, name, others)
            self._derivatives[name] = exchanged, exchanged.jacobian()
        exchanged, jacobian = self._derivatives[name]
        exchanged.update(**others)
        jacobian.linearize(self.known[name])
        return jacobian.apply(weights, transpose=True)


def check_linear(handle: Any, flags: int) -> None:
    try:
        call(lib.weft_operator_check_linear, handle, flags)
    except ArgumentError as error:
        raise ArgumentError(f"the term: {error}") from None


def term_flags(symmetric: bool, nonlinear: bool) -> int:
    return int(lib.WEFT_SYMMETRIC * bool(symmetric) | lib.WEFT_NONLINEAR * bool(nonlinear))
