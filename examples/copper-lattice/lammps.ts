// Workers load this module, so it stays clear of LangGraph.
import fs from "node:fs";
import path from "node:path";
import { command, file, taskContext, TaskFailed, type FileValue } from "flowscope";
import type { Point } from "./curve.ts";

const INSTALL = "On Debian or Ubuntu: sudo apt-get install lammps lammps-data.";

const INPUT = `units metal
boundary p p p
lattice fcc \${a}
region box block 0 4 0 4 0 4
create_box 1 box
create_atoms 1 box
pair_style eam
pair_coeff 1 1 potential.eam
run 0
print "$(pe/atoms:%.12f)" file energy.txt
`;

export const lammps = command(
  { name: "lammps", backend: "compute", resources: { timeMinutes: 5 } },
  (lmp: string, potential: FileValue, a: number) => ({
    argv: [lmp, "-in", "in.copper", "-var", "a", a],
    // Open MPI programs that start together otherwise race for one folder in /tmp.
    env: { OMPI_MCA_ess_singleton_isolated: "1", OMPI_MCA_orte_tmpdir_base: taskContext().dir },
    files: { "in.copper": INPUT, "potential.eam": potential },
    outputs: ["energy.txt"],
  }),
);

export function potentialAt(location: string): FileValue {
  if (fs.existsSync(location)) return file(location);
  throw new Error(
    `The potential ${location} is not there. It comes with LAMMPS (lmp). ${INSTALL} Or name it with --potential.`,
  );
}

/** The energy of a 4×4×4 fcc cell with this lattice constant. */
export async function measure(lmp: string, potential: FileValue, a: number): Promise<Point> {
  try {
    // LAMMPS starts in a folder of its own, where a relative path would lead nowhere.
    const { outputs } = await lammps(lmp.includes("/") ? path.resolve(lmp) : lmp, potential, a);
    const energy = Number.parseFloat(await outputs["energy.txt"].text());
    if (!Number.isFinite(energy)) throw new Error(`LAMMPS gave no finite energy at ${a} Å.`);
    return { a, energy };
  } catch (cause) {
    if (!(cause instanceof TaskFailed && (cause.cause as NodeJS.ErrnoException)?.code === "ENOENT"))
      throw cause;
    throw new Error(`LAMMPS (${lmp}) was not found. ${INSTALL} Or name it with --lmp.`, { cause });
  }
}
