import type { PlotOptions, ScaleOptions } from "@observablehq/plot";
import { formatNumber } from "../kit/format.ts";
import type { Size } from "../kit/use-size.ts";
import { decades, type Scales } from "./scales.ts";

export const BARE_TICKS: ScaleOptions = { tickSize: 0, tickPadding: 6 };

/** `labels` are those of x and y, for a plot that has no caption. */
export function axes(
  { x, y, log }: Scales,
  { width, height }: Size,
  labels: [string, string] | null,
): PlotOptions & { x: ScaleOptions } {
  const rows = Math.max(2, Math.floor(height / (height > 150 ? 36 : 24)));
  const ticks = log ? decades(y, rows) : undefined;
  return {
    width,
    height,
    marginLeft: 48,
    marginRight: 12,
    marginTop: labels ? 28 : 8,
    marginBottom: labels ? 36 : 18,
    x: {
      ...BARE_TICKS,
      domain: x,
      label: labels?.[0] ?? null,
      ticks: Math.min(x[1] - x[0], width / 60),
      tickFormat: "~f",
      inset: 6,
    },
    y: {
      ...BARE_TICKS,
      ...(ticks
        ? { type: "log", domain: [ticks[0], ticks.at(-1)], ticks }
        : { domain: y, nice: rows, ticks: rows }),
      label: labels?.[1] ?? null,
      tickFormat: formatNumber,
      grid: true,
    },
  };
}
