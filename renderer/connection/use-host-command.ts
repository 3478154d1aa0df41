import { useCallback, useState } from "react";

export interface HostCommand {
  busy: boolean;
  error: string | null;
  perform: (action: () => Promise<unknown>) => void;
}

/** Keeps track of something that the user asked the host to do, and of why it was refused. */
export function useHostCommand(): HostCommand {
  const [state, setState] = useState<Omit<HostCommand, "perform">>({ busy: false, error: null });
  const perform = useCallback((action: () => Promise<unknown>) => {
    setState({ busy: true, error: null });
    action().then(
      () => setState({ busy: false, error: null }),
      (error: Error) => setState({ busy: false, error: error.message }),
    );
  }, []);
  return { ...state, perform };
}
