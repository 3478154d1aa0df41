"""The simulation. It is all that a compute node imports, so it needs only ASE there."""

from dataclasses import dataclass

import numpy as np
from ase.build import bulk
from ase.calculators.emt import EMT
from ase.filters import FrechetCellFilter
from ase.optimize import BFGS
from compositions import ELEMENTS, SITES, counts_of, fractions_of

from flowscope import File, file, task, task_context

#: Measured, in Å. They only give the first guess, by Vegard's law.
LATTICE_CONSTANTS = {"Cu": 3.61, "Ni": 3.52, "Ag": 4.09, "Au": 4.08}
#: In eV/Å.
MAX_FORCE = 0.01


@dataclass(frozen=True)
class Relaxed:
    formula: str
    ev_per_atom: float
    lattice_angstrom: float
    structure: File


# Raise the version with any change to the physics, or a resume keeps the old energies. The cache sees edits itself.
@task(backend="compute", version=1, cache=True)
def relax(formula: str, max_steps: int) -> Relaxed:
    """Relaxes the positions and the volume of one random arrangement. The cell stays cubic."""
    counts = counts_of(formula)
    guess = np.dot(fractions_of(formula), [LATTICE_CONSTANTS[element] for element in ELEMENTS])
    atoms = bulk("Cu", "fcc", a=guess, cubic=True).repeat(2)
    # Seeded by the composition alone, so that every policy and seed searches the same landscape.
    atoms.symbols = np.random.default_rng(counts).permutation(np.repeat(ELEMENTS, counts))
    atoms.calc = EMT()
    folder = task_context().dir
    optimizer = BFGS(FrechetCellFilter(atoms, hydrostatic_strain=True))
    optimizer.attach(lambda: atoms.write(folder / "steps.extxyz", append=True))
    if not optimizer.run(fmax=MAX_FORCE, steps=max_steps):
        raise RuntimeError(f"{formula} did not relax to {MAX_FORCE} eV/Å in {max_steps} steps.")
    path = folder / f"{formula}.extxyz"
    atoms.write(path)
    return Relaxed(
        formula,
        ev_per_atom=float(atoms.get_potential_energy()) / SITES,
        lattice_angstrom=float(atoms.cell.lengths()[0]) / 2,
        structure=file(path),
    )


def formation_mev(alloy: Relaxed, pure: list[Relaxed]) -> float:
    """Per atom, against the pure metals in the order of ELEMENTS. Below zero, mixing lowers the energy."""
    unmixed = np.dot(fractions_of(alloy.formula), [metal.ev_per_atom for metal in pure])
    return 1000 * (alloy.ev_per_atom - float(unmixed))
