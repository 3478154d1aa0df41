export const MISSING = "–";

export function formatDuration(ms: number | null): string {
  if (ms === null) return MISSING;
  if (ms < 1) return "<1 ms";
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(ms < 9995 ? 2 : 1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const minutes = Math.round(seconds / 60);
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** For a table's narrow cell. */
export function formatShortDuration(ms: number | null): string {
  return formatDuration(ms).replace(/ ([hm])\w* (\d+) ([ms])\w*$/, "$1 $2$3");
}

/** Making a formatter costs far more than using it, and `toLocaleString` makes one at each call. */
const COUNTS = new Intl.NumberFormat("en-US");

export function formatCount(count: number, noun?: string): string {
  const figure = COUNTS.format(count);
  return noun === undefined ? figure : `${figure} ${noun}${count === 1 ? "" : "s"}`;
}

export const USUAL_DIGITS = 6;
/** Beyond this, numbers differ by rounding error. */
const MAX_DIGITS = 12;

/** With no trailing zeros, and no digit before the point rounded to a zero. */
export function formatNumber(value: number, digits = USUAL_DIGITS): string {
  const whole = Math.abs(value) >= 10 ** digits && Math.abs(value) < 1e7;
  const short = whole ? Math.round(value) : Number(value.toPrecision(digits));
  // Rounding up can pass the largest number.
  if (Number.isFinite(value) && !Number.isFinite(short)) return value.toExponential(digits - 1);
  const extreme = short !== 0 && (Math.abs(short) < 1e-4 || Math.abs(short) >= 1e7);
  return extreme ? short.toExponential() : String(short);
}

/** The significant digits that it takes to tell these apart. Energies often differ only in their eighth. */
export function digitsToTell(values: unknown[]): number {
  const numbers = values.filter((value) => typeof value === "number");
  const distinct = (digits: number): number =>
    new Set(numbers.map((value) => value.toPrecision(digits))).size;
  const most = distinct(MAX_DIGITS);
  let digits = USUAL_DIGITS;
  while (digits < MAX_DIGITS && distinct(digits) < most) digits++;
  return digits;
}

/** Wider than this, fixed decimals would show more noise than figures. */
const MAX_FIXED_WIDTH = 14;

/** Writes a column's numbers in one notation, with the same decimals, so that they compare by eye. */
export function columnFormat(values: unknown[], digits = digitsToTell(values)): (value: number) => string {
  const numbers = values.filter((value): value is number => Number.isFinite(value));
  if (numbers.every(Number.isSafeInteger)) return String;
  const most = (of: (value: number) => number): number =>
    numbers.reduce((sofar, value) => Math.max(sofar, of(value)), 0);
  const decimalsOf = (text: string): number => /\.(\d+)/.exec(text)?.[1]?.length ?? 0;
  const decimals = most((value) => decimalsOf(formatNumber(value, digits)));
  const fixed = most((value) =>
    formatNumber(value, digits).includes("e") ? Infinity : Math.abs(value).toFixed(decimals).length,
  );
  if (fixed <= Math.max(MAX_FIXED_WIDTH, digits + 2)) return (value) => value.toFixed(decimals);
  const places = most((value) => decimalsOf(Number(value.toPrecision(digits)).toExponential()));
  return (value) => (value === 0 ? "0" : value.toExponential(places));
}

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const TIME_OPTIONS = {
  today: { ...CLOCK, second: "2-digit" },
  otherDay: { ...CLOCK, month: "short", day: "numeric" },
} as const;
const timeFormats: Partial<Record<keyof typeof TIME_OPTIONS, Intl.DateTimeFormat>> = {};

/** The time for today, and the date too for any other day. */
export function formatTime(at: number): string {
  const day = new Date(at).toDateString() === new Date().toDateString() ? "today" : "otherDay";
  timeFormats[day] ??= new Intl.DateTimeFormat(undefined, TIME_OPTIONS[day]);
  return timeFormats[day].format(at);
}

/** From the workspace, when it is inside it. */
export function formatFile(file: string, workspace: string): string {
  const inside = file.startsWith(workspace) && /[\\/]/.test(file.charAt(workspace.length));
  return inside ? file.slice(workspace.length + 1) : file;
}
