const titled = new WeakSet<Element>();

/** Gives text that `.clip` has cut short its whole self as a tooltip, unless it has a tooltip already. */
export function titleClippedText({ target }: { target: EventTarget }): void {
  const clip = target instanceof Element && target.closest<HTMLElement>(".clip");
  if (!clip) return;
  // Lists reuse their rows, so the title is made afresh each time.
  if (titled.delete(clip)) clip.removeAttribute("title");
  // The widths last: reading them lays the page out, and rows pass under the pointer in every frame of a scroll.
  if (clip.closest("[title]") || clip.scrollWidth <= clip.clientWidth) return;
  clip.title = clip.textContent;
  titled.add(clip);
}
