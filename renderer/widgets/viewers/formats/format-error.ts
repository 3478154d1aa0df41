/** Why a file cannot be shown, as a sentence for the user. */
export class FormatError extends Error {}

const MAX_QUOTED = 40;

/** A piece of the file, for such a sentence. */
export function quoted(text: string): string {
  const trimmed = text.trim();
  if (trimmed === "") return "nothing";
  return JSON.stringify(trimmed.length > MAX_QUOTED ? `${trimmed.slice(0, MAX_QUOTED)}…` : trimmed);
}
