import { useEffect } from "react";
import { create } from "zustand";
import type { Breakpoint, Controls, RunOverview } from "../../engine/host/protocol.ts";
import { control } from "./command-span.ts";

interface Asked {
  /** What the run has been told and may not show yet. A second change builds on it, and so keeps the first. */
  controls?: Controls;
  unanswered: number;
  error?: string;
}

const useAsked = create<Record<string, Asked>>(() => ({}));

export interface RunControls {
  controls: Controls;
  error: string | undefined;
  change: (changes: Partial<Controls>) => void;
  /** Null takes the node's breakpoint away. */
  setBreakpoint: (node: string, breakpoint: Omit<Breakpoint, "node"> | null) => void;
}

export function useControls(run: RunOverview): RunControls {
  const { id } = run;
  const asked = useAsked((all) => all[id]);
  const recorded = JSON.stringify(run.controls);
  useEffect(() => {
    const { unanswered = 0, controls } = useAsked.getState()[id] ?? {};
    if (recorded && controls && unanswered === 0) useAsked.setState({ [id]: { unanswered } });
  }, [id, recorded]);

  const latest = (): Asked => useAsked.getState()[id] ?? { unanswered: 0 };
  const change = (changes: Partial<Controls>): void => {
    const { controls = run.controls, unanswered } = latest();
    useAsked.setState({ [id]: { controls: { ...controls, ...changes }, unanswered: unanswered + 1 } });
    control(run, { type: "controls", controls: changes }).then(
      () => useAsked.setState({ [id]: { ...latest(), unanswered: latest().unanswered - 1 } }),
      (error: Error) =>
        useAsked.setState({ [id]: { unanswered: latest().unanswered - 1, error: error.message } }),
    );
  };
  return {
    controls: asked?.controls ?? run.controls,
    error: asked?.error,
    change,
    setBreakpoint(node, breakpoint) {
      const others = (latest().controls ?? run.controls).breakpoints.filter((one) => one.node !== node);
      change({ breakpoints: breakpoint ? [...others, { node, ...breakpoint }] : others });
    },
  };
}
