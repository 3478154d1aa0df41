import { useShallow } from "zustand/shallow";
import type { Tolerance } from "../../engine/host/protocol.ts";
import { useView } from "./view-store.ts";

export const TOLERANCES = ["relative", "absolute"] as const;

/** Undefined for a blank, and NaN for what is no tolerance. */
export function parseTolerance(text: string | null | undefined): number | undefined {
  if (!text?.trim()) return undefined;
  return Number.isFinite(Number(text)) && Number(text) >= 0 ? Number(text) : NaN;
}

export function useTolerance(): Tolerance {
  return useView(
    useShallow(({ params }) => ({
      relative: parseTolerance(params.relative) || undefined,
      absolute: parseTolerance(params.absolute) || undefined,
    })),
  );
}

export function toleranceParams(tolerance: Tolerance): Record<string, string> {
  return Object.fromEntries(
    TOLERANCES.flatMap((kind) => (tolerance[kind] ? [[kind, String(tolerance[kind])]] : [])),
  );
}
