// Slurm and LAMMPS for the tests. It must run before anything is installed.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const SLURM = ["slurmctld", "slurmd", "slurm-client", "munge", "iproute2"];
const LAMMPS = ["lammps", "lammps-data"];

function has(program) {
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), "/usr/sbin", "/sbin"];
  return folders.some((folder) => fs.existsSync(path.join(folder, program)));
}

const advice = (packages) => `On Debian: apt-get install --no-install-recommends ${packages.join(" ")}`;

/** Why the tests cannot start a Slurm here, if they cannot. */
export function missingForSlurm() {
  if (!["slurmctld", "slurmd", "sbatch", "munged", "ss"].every(has))
    return `Slurm is not installed. ${advice(SLURM)}`;
  return process.getuid?.() === 0 ? undefined : "only root can start the tests' Slurm.";
}

export function missingForLammps() {
  return has("lmp") ? undefined : `LAMMPS is not installed. ${advice(LAMMPS)}`;
}

/** For CI. On a desk it would leave daemons behind that nobody asked for. */
export function installClusterTools() {
  const packages = [...(missingForSlurm() ? SLURM : []), ...(missingForLammps() ? LAMMPS : [])];
  if (packages.length === 0) return;
  const options = { stdio: "inherit", env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } };
  const quick = ["-o", "Dpkg::Options::=--force-unsafe-io", "-o", "DPkg::Lock::Timeout=300"];
  spawnSync("apt-get", ["update", "-qq"], options);
  spawnSync("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...quick, ...packages], options);
  const missing = missingForSlurm() ?? missingForLammps();
  if (missing) throw new Error(`The tests on Slurm and LAMMPS cannot run: ${missing}`);
}
