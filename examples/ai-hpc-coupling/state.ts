import { z } from "zod";

export const Observation = z.object({ x: z.number(), value: z.number() });

export const State = z.object({
  center: z.number(),
  radius: z.number().positive(),
  uncertainty: z.number().nonnegative(),
  strategy: z.enum(["explore", "balanced", "exploit"]),
  cycle: z.number().int().nonnegative(),
  spent: z.number().int().nonnegative(),
  candidates: z.array(z.number()),
  observations: z.array(Observation),
  best: Observation.nullable(),
  advice: z.enum(["stop", "continue"]),
  decisions: z.array(
    z.object({ agent: z.string(), cycle: z.number(), decision: z.unknown(), policy_status: z.string() }),
  ),
});

export type State = z.output<typeof State>;

export const START_STATE: State = {
  center: 0,
  radius: 4,
  uncertainty: 4,
  strategy: "balanced",
  cycle: 0,
  spent: 0,
  candidates: [],
  observations: [],
  best: null,
  advice: "continue",
  decisions: [],
};
