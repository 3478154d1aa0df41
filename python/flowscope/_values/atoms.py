"""ASE's Atoms. A calculator is a program's state and may not even pickle, so only its results travel."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING, Any

import numpy as np
from ase import Atoms
from ase.calculators.singlepoint import SinglePointCalculator
from ase.constraints import FixAtoms

from flowscope._values.classes import class_name, find_class
from flowscope._values.digest import digest
from flowscope._values.nodes import Node, python_node
from flowscope._values.stand_ins import Opaque

if TYPE_CHECKING:
    from flowscope._values.decode import Decoder
    from flowscope._values.encode import Encoder

#: The key of `info` for constraints that were not unpickled. They hold again once they are.
UNREAD_CONSTRAINTS = "unread_constraints"
FIX_ATOMS = re.compile(r"FixAtoms\(indices=(\[[\d, ]*\])\)")


def write(atoms: Any, encoder: Encoder) -> Node:
    fields = encoder.mapping(_fields(atoms))
    kind = {} if type(atoms) is Atoms else {"subclass": encoder.apart("subclass", _subclass(atoms))}
    return python_node(
        "Atoms", formula=atoms.get_chemical_formula(), geometry=_geometry(atoms), value=fields, **kind
    )


def read(node: Node, decoder: Decoder) -> Any:
    subclass = decoder.visit(node["subclass"]) if "subclass" in node and decoder.trusted else None
    return build(decoder.visit(node["value"]), node["geometry"], subclass)


def reduce(atoms: Any) -> tuple[Any, ...]:
    """For one that is inside a pickle."""
    return build, (_fields(atoms), _geometry(atoms), None if type(atoms) is Atoms else _subclass(atoms))


def build(fields: dict[str, Any], geometry: str, subclass: tuple[str, dict[str, Any]] | None) -> Any:
    atoms = Atoms(
        numbers=fields["numbers"],
        positions=np.reshape(fields["positions"], (-1, 3)),
        cell=np.reshape(fields["cell"], (3, 3)),
        pbc=fields["pbc"],
        celldisp=fields.get("celldisp"),
        info=fields.get("info"),
    )
    atoms.arrays.update(fields.get("arrays", {}))
    _constrain(atoms, [*atoms.info.pop(UNREAD_CONSTRAINTS, ()), *fields.get("constraints", ())])
    # TypeScript may have moved the atoms since, and the results are then no longer theirs.
    if "results" in fields and _geometry(atoms) == geometry:
        atoms.calc = SinglePointCalculator(atoms)
        atoms.calc.results = fields["results"]
    if subclass:
        atoms.__class__ = find_class(subclass[0])
        vars(atoms).update(subclass[1])
    return atoms


def _subclass(atoms: Any) -> tuple[str, dict[str, Any]]:
    """Such as a `Cluster`, with the attributes that it adds."""
    usual = vars(Atoms())
    return class_name(type(atoms)), {key: value for key, value in vars(atoms).items() if key not in usual}


def _constrain(atoms: Any, recorded: list[Any]) -> None:
    constraints = [_from_repr(one) if isinstance(one, Opaque) else one for one in recorded]
    if any(isinstance(one, Opaque) for one in constraints):
        atoms.info[UNREAD_CONSTRAINTS] = recorded
    else:
        atoms.set_constraint(constraints)


def _from_repr(constraint: Opaque) -> Any:
    """The commonest constraint says all of itself in its repr."""
    fixed = FIX_ATOMS.fullmatch(repr(constraint))
    is_ases = constraint.class_name.startswith("ase.")
    return FixAtoms(indices=json.loads(fixed[1])) if fixed and is_ases else constraint


def _fields(atoms: Any) -> dict[str, Any]:
    optional = {
        "arrays": {
            name: array for name, array in atoms.arrays.items() if name not in ("numbers", "positions")
        },
        "info": atoms.info,
        "constraints": atoms.constraints,
        "results": _results(atoms),
    }
    return {
        "numbers": atoms.numbers.tolist(),
        "positions": atoms.positions,
        "cell": atoms.cell.array,
        "pbc": atoms.pbc.tolist(),
        **({"celldisp": atoms.get_celldisp()} if atoms.get_celldisp().any() else {}),
        **{name: value for name, value in optional.items() if value},
    }


def _results(atoms: Any) -> dict[str, Any]:
    """Nothing if the calculator last ran on another geometry, as one that many structures share has."""
    results = getattr(atoms.calc, "results", None)
    return dict(results) if results and not atoms.calc.check_state(atoms) else {}


def _geometry(atoms: Any) -> str:
    return digest([atoms.numbers.tolist(), atoms.positions, atoms.cell.array, atoms.pbc.tolist()])[:16]
