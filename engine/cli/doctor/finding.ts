/** What one check saw. A warning is something that Flowscope works without. */
export type Finding =
  | { verdict: "ok"; detail: string; fix: null }
  | { verdict: "warning" | "failed"; detail: string; fix: string };

export function ok(detail: string): Finding {
  return { verdict: "ok", detail, fix: null };
}

export function warning(detail: string, fix: string): Finding {
  return { verdict: "warning", detail, fix };
}

export function failed(detail: string, fix: string): Finding {
  return { verdict: "failed", detail, fix };
}
