"""What a search leaves beside its structures: a table and a plot."""

import csv
from itertools import accumulate

from compositions import ELEMENTS, fractions_of
from matplotlib.figure import Figure

from flowscope import File, file, task, task_context


@task(backend="local")
def tabulate(energies: dict[str, float], lattices: dict[str, float]) -> File:
    path = task_context().dir / "alloys.csv"
    with path.open("w", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(["formula", *ELEMENTS, "formation_mev_per_atom", "lattice_angstrom"])
        for formula, energy in energies.items():
            writer.writerow([formula, *fractions_of(formula), f"{energy:.2f}", f"{lattices[formula]:.4f}"])
    return file(path)


@task(backend="local")
def plot(energies: dict[str, float]) -> File:
    numbers = range(1, len(energies) + 1)
    best = min(energies, key=energies.__getitem__)
    # Not pyplot, whose global figure is unsafe on a thread.
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    axes.axhline(0, color="0.8", linewidth=1)
    axes.plot(numbers, list(energies.values()), "o", label="Relaxed")
    axes.step(numbers, list(accumulate(energies.values(), min)), where="post", label="Best so far")
    axes.set(xlabel="Alloys tried", ylabel="Formation energy, EMT (meV/atom)", title=f"Lowest: {best}")
    axes.locator_params(axis="x", integer=True)
    axes.legend()
    path = task_context().dir / "search.png"
    figure.savefig(path, dpi=150)
    return file(path)
