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

export function formatCount(count: number, noun?: string): string {
  const figure = count.toLocaleString("en-US");
  return noun === undefined ? figure : `${figure} ${noun}${count === 1 ? "" : "s"}`;
}

/** Six significant digits, with no trailing zeros. */
export function formatNumber(value: number): string {
  const short = Number(value.toPrecision(6));
  const extreme = short !== 0 && (Math.abs(short) < 1e-4 || Math.abs(short) >= 1e7);
  return extreme ? short.toExponential() : String(short);
}

/** The time for today, and the date too for any other day. */
export function formatMoment(at: number): string {
  const today = new Date(at).toDateString() === new Date().toDateString();
  const date = today ? ({ second: "2-digit" } as const) : ({ month: "short", day: "numeric" } as const);
  return new Date(at).toLocaleString(undefined, {
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
    ...date,
  });
}

/** From the workspace, when it is inside it. */
export function formatFile(file: string, workspace: string): string {
  const inside = file.startsWith(workspace) && /[\\/]/.test(file.charAt(workspace.length));
  return inside ? file.slice(workspace.length + 1) : file;
}
