"""The alloys that can be tried. Each is named by the formula of its cell, such as Cu8Ag8Au16."""

from collections.abc import Sequence
from itertools import product

ELEMENTS = ("Cu", "Ni", "Ag", "Au")
#: In 2 x 2 x 2 cubic fcc cells.
SITES = 32
RULE = f"even numbers of {', '.join(ELEMENTS)}, in that order, that add up to {SITES}, such as Cu8Ag8Au16"


def _formula(counts: Sequence[int]) -> str:
    return "".join(f"{element}{count}" for element, count in zip(ELEMENTS, counts, strict=True) if count)


_GRID = {
    _formula(counts): counts
    for counts in product(range(0, SITES + 1, 2), repeat=len(ELEMENTS))
    if sum(counts) == SITES
}
PURE = [f"{element}{SITES}" for element in ELEMENTS]
ALLOYS = [formula for formula in _GRID if formula not in PURE]


def counts_of(formula: str) -> tuple[int, ...]:
    """In the order of ELEMENTS."""
    if formula not in _GRID:
        raise ValueError(f"{formula!r} is not on the grid. A formula has {RULE}.")
    return _GRID[formula]


def fractions_of(formula: str) -> list[float]:
    return [count / SITES for count in counts_of(formula)]
