const UNIT_MS: [RegExp, number][] = [
  [/^(ms|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
];
const AMOUNT = /(\d+\.?\d*|\.\d+)\s*([a-z]+)\s*/g;
const DATE = /^(\d{4})-(\d\d?)(?:-(\d\d?)(?:[t ](\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?(z|[+-]\d\d:?\d\d)?)?)?$/;

/** Milliseconds, of text such as `90s` or `1h 30min`. NaN for anything else. */
export function parseDuration(text: string): number {
  if (text === "" || text.replace(AMOUNT, "") !== "") return NaN;
  return [...text.matchAll(AMOUNT)].reduce(
    (sum, [, amount, unit = ""]) =>
      sum + Number(amount) * (UNIT_MS.find(([names]) => names.test(unit))?.[1] ?? NaN),
    0,
  );
}

/** The month, day, minute or second that the text names, in local time unless it has a zone. */
export function parsePeriod(text: string): [from: number, until: number] | undefined {
  if (text === "today" || text === "yesterday") {
    const now = new Date();
    const day = now.getDate() - (text === "today" ? 0 : 1);
    return period([now.getFullYear(), now.getMonth() + 1, day], localTime);
  }
  const [whole, ...groups] = DATE.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const parts = groups.slice(0, 6).filter(Boolean).map(Number);
  const [fraction, zone] = groups.slice(6);
  // `Date` would take 30 February for a day in March.
  const readBack = new Date(utcTime(parts)).toISOString().split(/\D/).map(Number);
  if (parts.some((part, index) => part !== readBack[index])) return undefined;
  const [, sign = "", hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)/.exec(zone ?? "") ?? [];
  const ahead = Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  const [from, until] = period(parts, zone ? (of) => utcTime(of) - ahead : localTime);
  const exact = from + Math.round(Number(fraction) * 1000);
  return fraction ? [exact, exact + 1] : [from, until];
}

function period(parts: number[], time: (parts: number[]) => number): [number, number] {
  return [time(parts), time(parts.with(-1, (parts.at(-1) ?? 0) + 1))];
}

function utcTime([year = 0, month = 1, ...rest]: number[]): number {
  return Date.UTC(year, month - 1, ...rest);
}

function localTime([year = 0, month = 1, ...rest]: number[]): number {
  return new Date(year, month - 1, ...rest).getTime();
}
