"""pandas' own dtypes are recorded as pickles. For a reader that does not unpickle, their reprs say nearly as much."""

import ast
import contextlib
import re
from typing import Any

import pandas as pd

from flowscope._values.stand_ins import Opaque

NULLABLE = re.compile(r"(U?Int(?:8|16|32|64)|Float(?:32|64))Dtype")
CATEGORIES = re.compile(r"categories=(\[.*\]), ordered=(True|False)", re.DOTALL)


def dtype_like(recorded: Opaque, values: Any) -> Any:
    """`object` for one that cannot be told."""
    name, text = recorded.class_name.rpartition(":")[2], repr(recorded)
    nullable = NULLABLE.fullmatch(name)
    if nullable:
        return nullable[1]
    match name:
        case "BooleanDtype":
            return "boolean"
        case "StringDtype":
            return "str" if text == "str" or "na_value=nan" in text else "string"
        case "CategoricalDtype":
            return _categorical(text, values)
        case "DatetimeTZDtype":
            with contextlib.suppress(TypeError):
                return pd.DatetimeTZDtype.construct_from_string(text)
            return pd.DatetimeTZDtype(tz="UTC")
        case _:
            return object


def _categorical(text: str, values: list[Any]) -> Any:
    """The repr of many categories leaves some out, and that of long ones cuts them."""
    said = CATEGORIES.search(text)
    with contextlib.suppress(ValueError, SyntaxError, TypeError):
        categories = ast.literal_eval(said[1]) if said and "..." not in said[1] else None
        if said and categories is not None and set(values) <= {None, *categories}:
            return pd.CategoricalDtype(categories, ordered=said[2] == "True")
    return "category"
