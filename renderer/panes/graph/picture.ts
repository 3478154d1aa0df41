import type { ReactNode } from "react";
import type { Outline } from "./layout.ts";

export interface EdgeLook extends Record<string, unknown> {
  line: "solid" | "dashed" | "dotted";
  taken: "now" | "earlier" | "never";
  label: string | null;
}

/** What the canvas draws, before it is laid out. */
export interface Picture {
  nodes: (Outline["nodes"][number] & { content: ReactNode })[];
  edges: (Outline["edges"][number] & EdgeLook & { description: string })[];
  roomy: boolean;
  /** The node to keep in sight when the whole would be too small to read. By default the first. */
  focus?: string | undefined;
}

/** Gives a node's size from its name. Nodes are of one width, so that they line up, but for very long names. */
export function nodeSizes(
  names: string[],
  roomy: boolean,
): (name: string) => { width: number; height: number } {
  const usual = Math.min(20, Math.max(roomy ? 18 : 8, ...names.map((name) => name.length)));
  return (name) => ({
    width: 60 + 6.4 * Math.min(Math.max(usual, name.length), 30),
    height: roomy ? 42 : 26,
  });
}
