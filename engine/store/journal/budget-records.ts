export const LIMIT_NAMES = ["tokens", "cost", "coreHours", "tasks"] as const;

export type LimitName = (typeof LIMIT_NAMES)[number];

/** The most that a run may use, over all its starts. */
export interface Limits {
  /** Input and output, of every call of a model. */
  tokens?: number | undefined;
  /** US dollars, by the workspace's `prices.json`. */
  cost?: number | undefined;
  /** Each attempt's wall time, times the cores that it asked for. */
  coreHours?: number | undefined;
  /** Tasks that have run. Retries and reused results do not count. */
  tasks?: number | undefined;
}

/** Null lifts a limit. */
export type LimitChanges = Partial<Record<LimitName, number | null>>;

/** The limits that hold from here to the next such record or `begin`. */
export interface LimitsRecord {
  t: "limits";
  at: number;
  limits: Limits;
  /** Those that the user has put in place of the campaign's. Resumes and forks keep them. */
  given: LimitChanges;
}

export interface Meters {
  used: Record<LimitName, number>;
  /** The core-hours that tasks under way have stated, and not yet used. */
  reserved: number;
  /** Calls of models that lack a count of their tokens. */
  unmeasured: number;
  /** The models whose calls `used.cost` leaves out. */
  unpriced: string[];
  /** Whether new work is being held. */
  holding: boolean;
  /** At its limit on tokens or cost, it has gone on calling a model where nothing can be held. */
  overrun: boolean;
}

/** What a run with limits has used so far. It is only for show: each start counts anew, from the other records. */
export interface MetersRecord extends Meters {
  t: "meters";
  at: number;
}

/** Why a run is paused for the reason `limit`. */
export interface LimitStop {
  names: LimitName[];
  /** A model has no price, so the limit on cost cannot be kept. */
  unpriced: boolean;
}
