export interface Sample {
  x: number;
  energy: number;
}

const GRID = Array.from({ length: 201 }, (_, i) => i / 200);

/** How much a unit of distance from every tried point is worth, in energy. */
const CURIOSITY = 60;

/** The point with the lowest hopeful guess. `tried` includes those still running and those that failed. */
export function nextCandidate(samples: Sample[], tried: number[]): number {
  const hope = (x: number): number =>
    predict(samples, x) - CURIOSITY * Math.min(1, ...tried.map((other) => Math.abs(x - other)));
  return GRID.filter((x) => !tried.includes(x)).reduce((best, x) => (hope(x) < hope(best) ? x : best));
}

/** The mean of the samples, weighted by nearness. */
function predict(samples: Sample[], x: number): number {
  let [sum, weights] = [0, 0];
  for (const sample of samples) {
    const weight = (x - sample.x) ** -2;
    sum += weight * sample.energy;
    weights += weight;
  }
  return weights > 0 ? sum / weights : 0;
}
