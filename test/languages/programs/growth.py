from pathlib import Path

from flowscope import Agent, campaign, file, launch, processes, task, task_context


class Archive(Agent):
    def __init__(self):
        self.state = {"rows": []}

    def add(self, i):
        self.state["rows"].append({"text": str(i).ljust(300, "x"), "visits": 0})
        self.state["rows"][i // 2]["visits"] += 1

    def visits(self):
        return [row["visits"] for row in self.state["rows"]]


@task
def write():
    with open("log", "a") as log:
        log.write("write\n")
    mesh = Path(task_context().dir, "mesh.txt")
    mesh.write_text("mesh")
    return {"mesh": file(mesh)}


@task
def read(mesh):
    return mesh.path.read_text()


@campaign(backends={"pool": processes(workers=1)})
async def growth():
    archive = await launch(Archive)
    for i in range(40):
        await archive.add(i)
    mesh = (await write())["mesh"]
    if Path("fails").exists():
        raise RuntimeError("As planned.")
    return {"text": await read(mesh), "visits": await archive.visits()}
