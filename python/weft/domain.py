"""Integrals over cells or over the boundary: forms, users' terms and loads."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Array, Floats, Loan, copy, host_span
from ._calls import Owner, as_integer, call, create, encode, expect, get, lock
from ._formulas import Formula, Group, to_handle
from ._library import ffi, lib
from .errors import ArgumentError
from .function import Function
from .operators import Operator, Term, term_flags
from .space import Field, Space, check_fields, name_fields


def choose_rules(order: int, points: int | None) -> Any:
    return get("weft_rules", lib.weft_rules_choose, order, as_integer("points", points or 0))


def own_operator(space: Space, handle: Any, function: Function, nonlinear: bool) -> Operator:
    made = Operator(space.context, handle, components=space.components)
    made.is_linear = not nonlinear
    made._changes = (function._changes,)
    return made


class Domain(Owner):
    """A space on a group of cells or, with `boundary`, of faces. With no group it is all of them.

    `points` is that of the command's --points. A coefficient is a number, a formula in x, y and z, a list of them
    for a vector or a matrix, or on cells a dict of groups.
    """

    def __init__(self, space: Space, group: Group = None, *, boundary: bool = False, points: int | None = None) -> None:
        expect("the space", space, Space)
        self.space = space
        self._width = 1 if boundary and space.kind == "Hdiv" else space._width
        self._region = space.mesh._region(group, boundary)
        self._points = points
        self._handle = self._create(space, space.order)

    def _create(self, space: Space, order: int) -> Any:
        return create("domain", lib.weft_domain_create, space._handle, self._region, choose_rules(order, self._points))

    def _pair(self, trial: Space, test: Space) -> list[Any]:
        """Domains with one rule, which suits the higher order."""
        order = max(self.space.order, test.order)
        return [
            self._handle if each is self.space and order == each.order else self._create(each, order)
            for each in (trial, test)
        ]

    def _operator(self, function: Any, *arguments: Any) -> Operator:
        return Operator(self.space.context, create("operator", function, *arguments), components=self.space.components)

    def mass(self, c: Formula | None = None) -> Operator:
        """(c u, v)"""
        return self._operator(lib.weft_domain_create_mass, self._handle, to_handle(c))

    def diffusion(self, k: Formula | None = None) -> Operator:
        """(k grad u, grad v), where k may be a diagonal or a matrix."""
        return self._operator(lib.weft_domain_create_diffusion, self._handle, to_handle(k))

    def convection(self, b: Formula) -> Operator:
        """(b . grad u, v)"""
        return self._operator(
            lib.weft_domain_create_convection, self._handle, to_handle(b, self.space.mesh.space_dimension)
        )

    def elasticity(
        self,
        *,
        young: Formula | None = None,
        poisson: Formula | None = None,
        lambda_: Formula | None = None,
        mu: Formula | None = None,
        plane: str = "strain",
    ) -> Operator:
        """From `young` and `poisson`, or from `lambda_` and `mu`. On a plane mesh, `plane` may be "stress"."""
        given = [each is not None for each in (young, poisson, lambda_, mu)]
        if given not in ([True, True, False, False], [False, False, True, True]) or plane not in ("strain", "stress"):
            raise ArgumentError(
                'elasticity takes young and poisson, or lambda_ and mu, and a plane "strain" or "stress"'
            )
        moduli = ("WEFT_YOUNG_POISSON" if given[0] else "WEFT_LAME") + "_PLANE_STRESS" * (plane == "stress")
        formulas = [to_handle(each) for each in (young, poisson, lambda_, mu) if each is not None]
        material = ffi.new("weft_material *", (getattr(lib, moduli), *formulas))
        return self._operator(lib.weft_domain_create_elasticity, self._handle, material)

    def form(
        self, name: str, a: Formula | None = None, b: Formula | None = None, *, test: Space | None = None
    ) -> Operator:
        """Any of the library's forms, such as "curl_curl", "maxwell" or "divergence", with v from the space `test`."""
        domains = self._pair(self.space, test or self.space)
        return self._operator(lib.weft_domain_create_form, *domains, encode(name), to_handle(a), to_handle(b))

    def term(
        self,
        function: Function,
        fields: str,
        /,
        *,
        test: Space | None = None,
        symmetric: bool = False,
        nonlinear: bool = False,
        **known: Field,
    ) -> Operator:
        """Your own function, whose inputs and outputs are listed as in "grad u, k, dx, grad v".

        Any other keyword names a known function, as in k=(space, values), whose values are copied. Unless it is
        `nonlinear`, the term is tried on noise, and refused if it is not linear, or not `symmetric` as stated.
        """
        expect("the function", function, Function)
        check_fields(known)
        spaces = {name: space for name, (space, _) in known.items()}

        def build(fields: str, unknown: str, values: Mapping[str, Array]) -> Operator:
            # The function that was u takes the name of the one that is now.
            named = {name: (self.space if name == unknown else spaces[name], values[name]) for name in spaces}
            domains = self._pair(spaces.get(unknown, self.space), test or self.space)
            with lock, Loan(self.space.context) as loan:
                listed = name_fields(loan, named)
                arguments = function._handle, encode(fields), len(listed), ffi.new("weft_named_field[]", listed)
                handle = create("operator", lib.weft_domain_create_coupled_term, *domains, *arguments)
            may_be_nonlinear = nonlinear or unknown != "u"
            flags = term_flags(symmetric, may_be_nonlinear)
            made = own_operator(self.space, handle, function, may_be_nonlinear)
            made._terms = (Term(made.context, handle, fields, build, dict(values), flags),)
            made._terms[0].check()
            return made

        copies = {name: copy(self.space.context, values, name) for name, (_, values) in known.items()}
        return build(fields, "u", copies)

    def load(self, f: Formula) -> Floats:
        """The vector of (f, v)."""
        b = np.zeros(self.space.size)
        call(lib.weft_domain_add_load, self._handle, to_handle(f, self._width), host_span(b))
        return b

    def distance(self, u: Array, f: Formula = 0) -> float:
        """The L2 norm of u - f."""
        domain = self._handle
        if self._points is None:  # the usual rule of a simplex nearly misses an error of the next order
            rules = (self.space.order + 2,) * 3
            domain = create("domain", lib.weft_domain_create, self.space._handle, self._region, rules)
        with lock, Loan(self.space.context) as loan:
            return float(
                get("double", lib.weft_domain_distance, domain, loan.vector(u, "u"), to_handle(f, self._width))
            )

    def measure(self) -> float:
        """The volume, area or length."""
        return float(get("double", lib.weft_domain_measure, self._handle))
