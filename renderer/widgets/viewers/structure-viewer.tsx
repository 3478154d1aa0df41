import type { ReactNode } from "react";
import { kindOf } from "./kinds.ts";
import { StructureView, useStructureChoices } from "./structure-view.tsx";
import type { Frame, Structures } from "./structures/frame.ts";
import { parseStructures, type StructureFormat } from "./structures/parse-structures.ts";
import { useParsed } from "./use-parsed.ts";
import type { ViewerProps } from "./viewer.ts";

const parse = (bytes: Uint8Array, name: string): Structures =>
  parseStructures(bytes, kindOf(name) as StructureFormat);

export function StructureViewer(props: ViewerProps): ReactNode {
  const parsed = useParsed(parse, props);
  const choices = useStructureChoices(typeof parsed === "string" ? 0 : parsed.frames.length);
  if (typeof parsed === "string") return props.fallback(parsed);
  const { frames, notes, unit } = parsed;
  const shown = { index: choices.index, frame: frames[choices.index] as Frame };
  return <StructureView {...{ shown, notes, unit, choices }} count={frames.length} subject={parsed} />;
}
