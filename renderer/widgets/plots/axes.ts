import type { DotOptions, PlotOptions, ScaleOptions } from "@observablehq/plot";
import type { Size } from "../../kit/use-size.ts";
import { decades, isPlottable, tickLabels, type Scales } from "./scales.ts";

export const BARE_TICKS: ScaleOptions = { tickSize: 0, tickPadding: 6 };

/** Stands for a NaN, an infinity, or a number too large for an axis. */
export const GAP_MARK: DotOptions = { frameAnchor: "bottom", symbol: "times", stroke: "var(--bad)" };

/** `labels` are those of x and y, for a plot that has no caption. */
export function axes(
  scales: Scales,
  { width, height }: Size,
  labels: [string, string] | null,
): PlotOptions & { x: ScaleOptions } {
  const rows = Math.max(2, Math.floor(height / (height > 150 ? 36 : 24)));
  const { x, y } = scales;
  return {
    width,
    height,
    marginLeft: Math.max(48, 6 + 6.5 * tickLabels(y).length),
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
      ...numberLine(scales, rows),
      label: labels?.[1] ?? null,
      grid: true,
    },
  };
}

/** An axis for the values of `scales`, with about `count` ticks. */
export function numberLine({ y, log }: Scales, count: number): ScaleOptions {
  const tickFormat = tickLabels(y).format;
  const transform = (value: number): number => (isPlottable(value) ? value : NaN);
  if (!log) return { domain: y, nice: count, ticks: count, tickFormat, transform };
  const ticks = decades(y, count);
  return { type: "log", domain: [ticks[0], ticks.at(-1)], ticks, tickFormat, transform };
}
