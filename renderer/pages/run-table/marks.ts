/** How many runs have a colour of their own in the plots. */
export const MARK_COLOURS = 6;

export function markColour(marked: string[], id: string): string | undefined {
  return marked.includes(id) ? `var(--mark-${marked.indexOf(id) % MARK_COLOURS})` : undefined;
}
