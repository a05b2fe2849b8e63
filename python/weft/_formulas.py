"""Numbers, texts, vectors and dicts of them as the library's formulas."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._arrays import Floats
from ._calls import call, create, encode, get, warn
from ._library import ffi, lib

Group = str | int | None
Value = str | float | Floats | Sequence["Value"]
Formula = Value | Mapping[Any, Value]


def to_text(value: object) -> str:
    """A matrix is written row by row."""
    if isinstance(value, np.ndarray):
        if value.size > 9:
            raise TypeError("a formula cannot be a vector of a space; a term reads one as a known function")
        value = value.tolist()
    if isinstance(value, str):
        return value
    if isinstance(value, numbers.Real):
        return str(int(value)) if isinstance(value, numbers.Integral) else repr(float(value))
    if isinstance(value, (list, tuple)):
        return ",".join(map(to_text, value))
    raise TypeError(f"a formula is a number, a text in x, y and z, or a list of them, not {type(value).__name__}")


def to_pieces(formula: Formula) -> list[tuple[Group, str]]:
    """Each group with its text. None comes first, since later pieces replace earlier ones."""
    pieces = formula.items() if isinstance(formula, Mapping) else [(None, formula)]
    return sorted(((group, to_text(value)) for group, value in pieces), key=lambda piece: piece[0] is not None)


def _parse(text: str) -> Any:
    return create("formula", lib.weft_formula_create, encode(text))


def to_handle(formula: Formula | None, width: int = 1) -> Any:
    """A dict is 0 outside its groups, unless it has the key None. `width` is the number of components wanted."""
    if formula is None:
        return ffi.NULL
    pieces = dict(to_pieces(formula))
    for text in pieces.values() if width > 1 else ():
        if text not in ("0", "0.0") and get("int", lib.weft_formula_get_components, _parse(text)) == 1:
            warn(f"{text!r} is one value where a vector is wanted, so all components get it")
    handle = _parse(pieces.pop(None, "0"))
    for group, text in pieces.items():
        call(lib.weft_formula_set_group, handle, encode(group), encode(text))
    return handle
