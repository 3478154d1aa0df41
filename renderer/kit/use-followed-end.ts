import { useLayoutEffect, useRef, type RefObject, type UIEvent } from "react";

const NEAR_END_PX = 8;

/** Props for a `pre` that stays scrolled to the end of its text as that grows, until the user scrolls away. */
export function useFollowedEnd(
  text: string,
  initially: boolean,
): { ref: RefObject<HTMLPreElement | null>; onScroll: (event: UIEvent) => void } {
  const ref = useRef<HTMLPreElement>(null);
  const following = useRef(initially);
  useLayoutEffect(() => {
    if (following.current && text) ref.current?.scrollTo({ top: ref.current.scrollHeight });
  }, [text]);
  return {
    ref,
    onScroll({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) {
      following.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
    },
  };
}
