/** The `flowgentic.*` names are the Python project's, so that its traces and ours read alike. */
export const ACCEPT = {
  name: "flowgentic.accept.name",
  maxAttempts: "flowgentic.accept.attempts.max",
  usedAttempts: "flowgentic.accept.attempts.used",
  disposition: "flowgentic.accept.disposition",
  attempt: "flowgentic.accept.attempt",
  proposalEvent: "flowscope.accept.proposal",
  fallbackEvent: "flowscope.accept.fallback",
} as const;

export const EVALUATION = {
  event: "gen_ai.evaluation.result",
  name: "gen_ai.evaluation.name",
  label: "gen_ai.evaluation.score.label",
  explanation: "gen_ai.evaluation.explanation",
} as const;
