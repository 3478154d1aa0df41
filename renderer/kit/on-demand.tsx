import { useEffect, type ComponentType, type ReactNode } from "react";
import { create } from "zustand";

/** By then the page has drawn what it was opened for, or a scroll has ended. */
const SOON_MS = 500;

type OnDemand<Props> = ComponentType<Props> & {
  fetch: () => void;
  /** For code that is likely to be needed, and should then neither keep the user waiting nor need the host. */
  fetchSoon: () => void;
};

/** A component whose code is fetched when it is first shown, or earlier. `Suspense` would hold it back for 300 ms. */
export function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>): OnDemand<Props> {
  const useCode = create<{ Component?: ComponentType<Props>; error?: Error }>(() => ({}));
  let loading: Promise<void> | undefined;
  const fetch = (): void => {
    loading ??= load().then(
      (Component) => useCode.setState({ Component }),
      (error: Error) => useCode.setState({ error }),
    );
  };
  function Fetched(props: Props): ReactNode {
    const { Component, error } = useCode();
    useEffect(() => fetch(), []);
    if (error) throw new Error("Its code could not be fetched. Reload the window.", { cause: error });
    return Component && <Component {...props} />;
  }
  return Object.assign(Fetched, { fetch, fetchSoon: () => whenStill(fetch) });
}

/** A large module takes several frames to evaluate, which would show in a scroll or a zoom. */
function whenStill(run: () => void): void {
  const waiting = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const postpone = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      waiting.abort();
      run();
    }, SOON_MS);
  };
  for (const type of ["scroll", "wheel"])
    addEventListener(type, postpone, { capture: true, passive: true, signal: waiting.signal });
  postpone();
}
