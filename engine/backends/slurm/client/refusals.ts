// What sbatch's refusals mean. The words are those of Slurm's slurm_errno.c, job_state_reason.c and sbatch.c.

/** sbatch says this, and then tries the same array for two minutes, though a smaller one may fit now. */
export const RETRYING = /(unable to accept job|job queue full), sleeping and retrying/;

const JOB_LIMIT = /\b\w*(?:Max|Grp)SubmitJob\w*/;
/** Such as QOSMaxWallDurationPerJobLimit, on a line of its own before the general message. */
const POLICY = "accounting/QOS policy";

/** The first that matches holds: the messages about accounts and about QOS name partitions too. */
const ADVICE: [RegExp, string][] = [
  [
    /Invalid account/i,
    "Set account to one that you may use in this partition. To list yours: sacctmgr show associations user=$USER format=account,partition,qos",
  ],
  [
    /Invalid qos|QOSNotAllowed/i,
    "Set qos to one that your account may use in this partition, or leave it out. To list yours: sacctmgr show associations user=$USER format=account,partition,qos",
  ],
  [
    /Grp\w*(?<!Run)Minutes|GrpWall|usage threshold/i,
    "The account has used up its share of the cluster. Set account to another, or ask the site for more.",
  ],
  [
    /MaxWall|time limit (is invalid|specification)/i,
    "Set timeMinutes within the limit of the partition (sinfo) and of the QOS (sacctmgr show qos).",
  ],
  [/QOSMin/, "The QOS has a least size for a job. Raise cpus, memoryMb, gpus or nodes: sacctmgr show qos"],
  [
    new RegExp(POLICY),
    "The job is over a limit of its account or QOS. Ask for less in cpus, memoryMb, gpus, nodes or timeMinutes, or set another qos: sacctmgr show qos",
  ],
  [
    /feature specification/i,
    "Check --constraint in directives. To list the features: sinfo --format='%P %f'",
  ],
  [/reservation/i, "Check --reservation in directives: scontrol show reservations"],
  [/\bgres\b/i, "Check gpus, which is for each node. To list the GPUs: sinfo --format='%P %G'"],
  [/Node count/i, "Check nodes. To list the partitions' sizes: sinfo --format='%P %D %s'"],
  [
    /node configuration|CPU count|Memory spec|More processors/i,
    "Check cpus, memoryMb and gpus, which are for each node. To list the nodes' sizes: sinfo --format='%P %c %m %G'",
  ],
  [/partition/i, "Check partition. sinfo lists the partitions and their limits."],
];

/** Slurm has not taken the job. */
export class Refusal extends Error {
  /** The name of the limit on the number of jobs, if it was one. There may be room later. */
  readonly limit: string | undefined;
  /** It is over MaxArraySize, which no wait changes. */
  readonly arrayTooLarge: boolean;

  constructor(said: string) {
    const limit = submitLimitIn(said);
    const advice = limit === undefined ? adviceFor(said) : undefined;
    super(advice ? `${said}\n${advice}` : said);
    this.limit = limit;
    this.arrayTooLarge = /Invalid job array specification/i.test(said);
  }
}

export function submitLimitIn(said: string): string | undefined {
  const full = RETRYING.test(said) || said.includes("MaxJobCount");
  return JOB_LIMIT.exec(said)?.[0] ?? (full ? "MaxJobCount" : undefined);
}

/** A site may print anything before the verdict, so only the verdict and the name of a limit are read. */
function adviceFor(said: string): string | undefined {
  const verdict = /submission failed: (.*)/.exec(said)?.[1] ?? said;
  const find = (text: string): string | undefined => ADVICE.find(([pattern]) => pattern.test(text))?.[1];
  return verdict.includes(POLICY)
    ? find(`${said.match(/\b(QOS|Assoc)[A-Z]\w+/g)?.join()} ${POLICY}`)
    : find(verdict);
}
