import type { Cause } from "../../../engine/host/protocol.ts";
import { formatDuration } from "../../kit/format.ts";
import { CAUSES } from "./causes.ts";
import type { Spot } from "./neighbour.ts";

/** A bar in words, for the pointer's tip and for a screen reader. */
export function barText({ row, bar }: Spot, now: number): { title: string; facts: string } {
  const { name, id, look, start, end, density, critical } = bar;
  if (density !== undefined)
    return { title: `Several, such as ${name}`, facts: "Click to zoom in, or press W" };
  const waits = row.kind === "path" || row.kind === "waiting";
  const facts = [
    id.includes(".") && row.kind !== "node" && id,
    waits ? CAUSES[look as Cause] : look,
    formatDuration(Math.min(end ?? now, now) - start),
    row.kind === "slots" && row.label,
    critical && !waits && "on the critical path",
  ];
  return { title: name, facts: facts.filter(Boolean).join(" · ") };
}
