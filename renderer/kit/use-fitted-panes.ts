import { useLayoutEffect, useRef, type RefObject } from "react";
import type { GroupImperativeHandle } from "react-resizable-panels";

/**
 * Keeps a vertical split's panes as high as their content, up to `shares`. The last pane gets the rest. Gives the
 * way to stop, for when the user has chosen.
 */
export function useFittedPanes(
  element: RefObject<HTMLElement | null>,
  group: RefObject<GroupImperativeHandle | null>,
  shares: Record<string, number> | undefined,
): () => void {
  const stopped = useRef(false);
  useLayoutEffect(() => {
    const split = element.current;
    if (!split || !shares) return undefined;
    const panes = [...split.children].filter(({ id }) => Object.hasOwn(shares, id));
    const fit = (): void => {
      const layout = group.current?.getLayout() ?? {};
      const last = split.lastElementChild?.id ?? "";
      if (stopped.current || panes.length === 0 || split.clientHeight === 0 || !(last in layout)) return;
      const sizes = panes.map((pane): [string, number] => [
        pane.id,
        Math.min(shares[pane.id] ?? 0, (100 * contentHeight(pane)) / split.clientHeight),
      ]);
      const rest = sizes.reduce((left, [, size]) => left - size, 100);
      group.current?.setLayout({ ...Object.fromEntries(sizes), [last]: rest });
    };
    const [changes, resizes] = [new MutationObserver(fit), new ResizeObserver(fit)];
    for (const pane of panes) changes.observe(pane, { childList: true, subtree: true });
    resizes.observe(split);
    return () => [changes, resizes].forEach((observer) => observer.disconnect());
  }, [element, group, shares]);
  return () => {
    stopped.current = true;
  };
}

/** The content fills its pane, so it is let loose for a moment to be measured. */
function contentHeight(pane: Element): number {
  const content = pane.querySelector<HTMLElement>(".fill");
  if (!content) return 0;
  const scroller = content.querySelector(".scroll");
  const scrolled = scroller?.scrollTop ?? 0;
  content.style.height = "max-content";
  const height = content.offsetHeight;
  content.style.height = "";
  if (scroller) scroller.scrollTop = scrolled;
  return height + 4;
}
