import fs from "node:fs";
import { Agent, campaign, file, launch, processes, task, taskContext, type FileValue } from "flowscope";

export class Archive extends Agent {
  override state = { rows: [] as { text: string; visits: number }[] };

  add(i: number): void {
    this.state.rows.push({ text: `${i}`.padEnd(300, "x"), visits: 0 });
    this.state.rows[i >> 1]!.visits++;
  }

  visits(): number[] {
    return this.state.rows.map(({ visits }) => visits);
  }
}

const write = task({ name: "write" }, () => {
  fs.appendFileSync("log", "write\n");
  fs.writeFileSync(`${taskContext().dir}/mesh.txt`, "mesh");
  return { mesh: file(`${taskContext().dir}/mesh.txt`) };
});

const read = task({ name: "read" }, (mesh: FileValue) => fs.readFileSync(mesh.path, "utf8"));

export default campaign({
  name: "growth",
  backends: { pool: processes({ workers: 1 }) },
  async run() {
    const archive = await launch(Archive);
    for (let i = 0; i < 40; i++) await archive.add(i);
    const { mesh } = await write();
    if (fs.existsSync("fails")) throw new Error("As planned.");
    return { text: await read(mesh), visits: await archive.visits() };
  },
});
