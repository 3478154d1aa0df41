/**
 * The most rows that a scroller spans. Past 16 million device pixels a browser places rows unevenly, and past
 * 33 million not at all. So a longer list skips some of its first rows, and more of them further down.
 */
export const MAX_SPANNED = 200_000;

/** Within this share of either end, nothing is left out on that side. */
const END_SHARE = 0.02;
const MAX_NUDGE_ROWS = 1000;

/** How many of the `spare` rows to skip, after a leap to this share of the way down. */
export function skippedAt(share: number, spare: number): number {
  return Math.round(spare * Math.max(0, Math.min(1, (share - END_SHARE) / (1 - 2 * END_SHARE))));
}

/** How many more to skip, or fewer, so that small steps never meet the scroller's end before the list's. */
export function nudgeAt(share: number, skipped: number, spare: number): number {
  if (share < END_SHARE / 2) return -Math.min(MAX_NUDGE_ROWS, skipped);
  return share > 1 - END_SHARE / 2 ? Math.min(MAX_NUDGE_ROWS, spare - skipped) : 0;
}
