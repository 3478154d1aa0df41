// A row of the table is { work, measured, target, met }.
export const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
export const times = (ratio) => `${figure(ratio)}×`;
export const rate = (tasks, { ms }) => (tasks / ms) * 1000;

export function atMost(work, limit, [own, other], unit, otherName) {
  const measured = `${figure(own)} ${unit}; ${otherName} ${figure(other)} ${unit}: ${times(own / other)}`;
  return { work, measured, target: `at most ${times(limit)}`, met: own / other <= limit };
}

export function atLeast(work, limit, [own, other], otherName) {
  const measured = `${figure(own)} a second; ${otherName} ${figure(other)}: ${times(own / other)}`;
  return { work, measured, target: `at least ${times(limit)}`, met: own / other >= limit };
}

/** A sample of half a second varies by a third, so such work gets this many times the rounds. */
export const SHORT_FACTOR = 5;
