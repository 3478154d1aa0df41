// Slurm, LAMMPS and OpenSSH for the tests. It must run before anything is installed.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const SLURM = ["slurmctld", "slurmd", "slurm-client", "munge", "iproute2"];
const LAMMPS = ["lammps", "lammps-data"];
const SSH = ["openssh-server", "openssh-client"];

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

export function missingForSsh() {
  if (fs.existsSync("/usr/sbin/sshd") && ["ssh", "ssh-keygen"].every(has)) return undefined;
  return `OpenSSH's server or client is not installed. ${advice(SSH)}`;
}

/** For CI. On a desk it would leave daemons behind that nobody asked for. */
export function installClusterTools() {
  const packages = [missingForSlurm() && SLURM, missingForLammps() && LAMMPS, missingForSsh() && SSH].flatMap(
    (names) => names ?? [],
  );
  if (packages.length === 0) return;
  const options = { stdio: "inherit", env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } };
  const quick = ["-o", "Dpkg::Options::=--force-unsafe-io", "-o", "DPkg::Lock::Timeout=300"];
  spawnSync("apt-get", ["update", "-qq"], options);
  spawnSync("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...quick, ...packages], options);
  const missing = missingForSlurm() ?? missingForLammps() ?? missingForSsh();
  if (missing) throw new Error(`The tests on Slurm, LAMMPS and SSH cannot run: ${missing}`);
}
