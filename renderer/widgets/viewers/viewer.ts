import type { ReactNode } from "react";

export interface ViewerProps {
  name: string;
  /** The whole file. It is parsed again when this is another array. */
  bytes: Uint8Array;
  /** Shown instead of a file that cannot be parsed. The reason is a sentence. */
  fallback: (reason: string) => ReactNode;
}
