// The SSH link to a host on another machine. It is asked over HTTP, since it matters most while the RPC is down.
import { create } from "zustand";
import type { LinkState } from "../../engine/host/protocol.ts";

interface Link {
  /** Null where the host is on this machine. */
  link: LinkState | null;
  /** The command that kept the link up no longer answers. */
  ended: boolean;
}

export const useLink = create<Link>(() => ({ link: null, ended: false }));

export function withToken(path: string): string {
  return `${path}?token=${encodeURIComponent(localStorage.getItem("token") ?? "")}`;
}

export async function readLink(method = "GET"): Promise<void> {
  try {
    const response = await fetch(withToken("/link"), { method });
    useLink.setState({ link: (await response.json()) as LinkState | null, ended: false });
  } catch {
    useLink.setState({ ended: true });
  }
}

export function logInAgain(): void {
  void readLink("POST");
}
