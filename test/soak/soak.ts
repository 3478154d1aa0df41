// Runs trials side by side until enough kills have landed, and reports on them all.
import { processesIn, signal } from "./processes.ts";
import type { Kind } from "./kinds.ts";
import { TARGETS, type Target } from "./start.ts";
import { Trial } from "./trial.ts";

const MAX_KILLS_PER_TRIAL = 24;
/** Past this something is broken throughout, and more trials would tell nothing new. */
const MAX_FAILURES = 40;

export interface Report {
  kind: Kind;
  kills: Target[];
  failure?: string;
}

export async function runTrial(kind: Kind, seed: number, maxKills: number): Promise<Report> {
  const trial = new Trial(seed, kind.language, maxKills);
  const { home, kills, history } = trial;
  try {
    await kind.run(trial);
    await trial.untilGone();
    await home.remove();
    return { kind, kills };
  } catch (error) {
    for (const pid of processesIn(home.dir)) signal(pid, "SIGKILL");
    const { message, actual, expected } = error as any;
    const found = expected === undefined ? [] : [JSON.stringify({ actual, expected }).slice(0, 600)];
    home.write("failure.txt", [(error as Error).stack, ...found, ...history, ""].join("\n"));
    const again = `SOAK_KINDS=${kind.name} SOAK_SEED=${seed} SOAK_KILLS=${maxKills} SOAK_JOBS=1 npm run soak kills`;
    const failure = [
      `${kind.name}, seed ${seed}: ${message}`,
      ...found,
      `Kept in ${home.dir}. Again: ${again}`,
    ];
    return { kind, kills, failure: failure.join("\n") };
  }
}

export async function soak(
  kinds: Kind[],
  wanted: number,
  firstSeed: number,
  jobs: number,
): Promise<Report[]> {
  const reports: Report[] = [];
  const underWay: Kind[] = [];
  let seed = firstSeed;
  const maxKills = Math.min(wanted, MAX_KILLS_PER_TRIAL);
  const progress = (kind: Kind) => {
    const own = reports.filter((report) => report.kind === kind);
    // A kind whose trials land few kills must not take all the time.
    const ended = Math.max(killsOf(own).length, (own.length * maxKills) / 3);
    return (ended + underWay.filter((other) => other === kind).length * maxKills) / kind.share;
  };
  const job = async () => {
    while (killsOf(reports).length < wanted && failuresOf(reports).length < MAX_FAILURES) {
      const [kind] = kinds.toSorted((a, b) => progress(a) - progress(b));
      const [mine, began] = [seed++, Date.now()];
      underWay.push(kind);
      const report = await runTrial(kind, mine, maxKills);
      underWay.splice(underWay.indexOf(kind), 1);
      reports.push(report);
      const took = `${report.kills.length} kills in ${Math.round((Date.now() - began) / 1000)} s`;
      const verdict = report.failure ? `FAILED\n${report.failure}` : "held";
      console.log(`${killsOf(reports).length}/${wanted} ${kind.name}, seed ${mine}, ${took}: ${verdict}`);
    }
  };
  await Promise.all(Array.from({ length: jobs }, job));
  return reports;
}

const killsOf = (reports: Report[]) => reports.flatMap(({ kills }) => kills);

export const failuresOf = (reports: Report[]) => reports.flatMap(({ failure }) => failure ?? []);

/** A row for each kind, and one for all. */
export function totals(kinds: Kind[], reports: Report[]) {
  const row = (some: Report[]) => {
    const kills = killsOf(some);
    const byTarget = TARGETS.map((target) => [target, kills.filter((one) => one === target).length]);
    const failed = failuresOf(some).length;
    return { trials: some.length, failed, ...Object.fromEntries(byTarget), kills: kills.length };
  };
  const rows = kinds.map((kind) => [kind.name, row(reports.filter((report) => report.kind === kind))]);
  return { ...Object.fromEntries(rows), all: row(reports) };
}
