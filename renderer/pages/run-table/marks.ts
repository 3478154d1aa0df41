/** How many runs have a colour of their own in the plots. */
export const MARK_COLOURS = 6;

export function colourAt(position: number): string {
  return `var(--mark-${position % MARK_COLOURS})`;
}

export function markColour(marked: string[], id: string): string | undefined {
  return marked.includes(id) ? colourAt(marked.indexOf(id)) : undefined;
}
