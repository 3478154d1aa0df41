import time
from pathlib import Path

from units import UNIT

from flowscope import command, file, metric, task, task_context

HERE = Path(__file__).parent


@task(cache=True)
def relax(metal, options):
    with (HERE / "ran").open("a") as log:
        print(metal, file=log)
    while (HERE / f"hold-{metal}").exists():
        time.sleep(0.02)
    if metal == "Fe":
        raise RuntimeError("diverged")
    metric("cutoff", options["cutoff"])
    output = task_context().dir / "energy.txt"
    output.write_text(f"{metal} {options['cutoff']} {UNIT}")
    return {"energy": file(output)}


@command(cache=True)
def script(energy):
    return {
        "argv": ["sh", HERE / "script.sh", energy],
        "files": {"in.txt": (HERE / "template.txt").read_text()},
    }


@task(cache=True)
def ask(oracle):
    return oracle.answer().result()
