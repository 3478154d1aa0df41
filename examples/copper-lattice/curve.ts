import { Agent } from "flowscope";

export interface Point {
  /** The lattice constant, in Å. */
  a: number;
  /** In eV per atom. */
  energy: number;
}

/** The minimum lies between `from` and `to`, and is estimated to be at `a`. */
export interface Fit extends Point {
  from: number;
  to: number;
  /** False while the lowest point is the first or the last, with nothing measured beyond it. */
  enclosed: boolean;
}

/** Keeps every measured point, and fits a parabola through the lowest and its two neighbours. */
export class EnergyCurve extends Agent<{ points: Point[] }> {
  override state = { points: [] as Point[] };

  add(measured: Point[]): Fit {
    const points = [...this.state.points, ...measured].sort((p, q) => p.a - q.a);
    this.state.points = points;
    const lowest = points.reduce((sofar, next) => (next.energy < sofar.energy ? next : sofar));
    const left = points.findLast(({ a }) => a < lowest.a);
    const right = points.find(({ a }) => a > lowest.a);
    const bounds = { from: (left ?? lowest).a, to: (right ?? lowest).a };
    return left && right
      ? { ...vertex(left, lowest, right), ...bounds, enclosed: true }
      : { ...lowest, ...bounds, enclosed: false };
  }
}

function vertex(left: Point, middle: Point, right: Point): Point {
  const slope = (p: Point, q: Point): number => (q.energy - p.energy) / (q.a - p.a);
  const curvature = (slope(middle, right) - slope(left, middle)) / (right.a - left.a);
  const a = (left.a + middle.a) / 2 - slope(left, middle) / (2 * curvature);
  return { a, energy: middle.energy - curvature * (middle.a - a) ** 2 };
}
