import type { MetricSeries } from "../panes/answers.ts";
import { meanOf, type Estimate } from "./statistics.ts";

export interface MeanCurve {
  /** The mean is null where any run has a NaN or an infinity. */
  points: (Estimate & { step: number })[];
  /** Some run has no point at one of its steps. */
  interpolated: boolean;
  /** Some run goes on beyond it. */
  cut: boolean;
}

/**
 * Every point is of all the runs, over the steps that they all span: a mean that lost runs on its way would bend with
 * no cause. `curves` are whole and in order, since thinning keeps each run's extremes, which would bias the mean.
 */
export function meanCurve(curves: MetricSeries["points"][], maxPoints: number): MeanCurve {
  const from = Math.max(...curves.map((curve) => curve[0]?.[0] ?? Infinity));
  const to = Math.min(...curves.map((curve) => curve.at(-1)?.[0] ?? -Infinity));
  const everyStep = new Set<number>();
  for (const curve of curves) for (const [step] of curve) everyStep.add(step);
  const shared = [...everyStep].filter((step) => from <= step && step <= to).sort((a, b) => a - b);
  const stride = Math.max(1, Math.ceil(shared.length / maxPoints));
  const steps = shared.filter((_, index) => index % stride === 0 || index === shared.length - 1);
  const columns = curves.map((curve) => valuesAt(curve, steps));
  return {
    points: steps.map((step, index) => {
      const values = columns.map((column) => column[index] ?? NaN);
      return { step, ...meanOf(values.every(Number.isFinite) ? values : []) };
    }),
    interpolated: curves.some(
      (curve) => curve.filter(([step]) => from <= step && step <= to).length < shared.length,
    ),
    cut: shared.length < everyStep.size,
  };
}

function valuesAt(curve: MetricSeries["points"], steps: number[]): number[] {
  let next = 0;
  return steps.map((step) => {
    while ((curve[next]?.[0] ?? Infinity) < step) next++;
    const [[x0, y0] = [NaN, NaN], [x1, y1] = [NaN, NaN]] = [curve[next - 1], curve[next]];
    return x1 === step ? Number(y1) : Number(y0) + ((Number(y1) - Number(y0)) * (step - x0)) / (x1 - x0);
  });
}
