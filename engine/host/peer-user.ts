import fs from "node:fs";
import type { Socket } from "node:net";

const TABLES = ["/proc/net/tcp", "/proc/net/tcp6"];

/** Whether Linux says that the far end of this loopback connection belongs to another user. No other system says. */
export function isOtherUser({ localPort = 0, remotePort = 0 }: Socket): boolean {
  const hex = (port: number): string => `:${port.toString(16).toUpperCase().padStart(4, "0")}`;
  const rows = TABLES.filter(fs.existsSync).flatMap((table) => fs.readFileSync(table, "latin1").split("\n"));
  return rows.some((row) => {
    const [, from, to, , , , , uid] = row.trim().split(/\s+/);
    // Root can read the token anyway, and WSL's relay from a browser in Windows is root's.
    const isTrusted = Number(uid) === process.getuid?.() || uid === "0";
    return from?.endsWith(hex(remotePort)) && to?.endsWith(hex(localPort)) && !isTrusted;
  });
}
