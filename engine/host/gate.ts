import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { LRUCache } from "lru-cache";

export type Request = Pick<IncomingMessage, "url" | "headers">;

/** Any port, because an SSH tunnel may have another at its near end. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;
/** A browser's first start can be slow. */
const TICKET_MS = 120_000;

/**
 * Decides who gets in. A browser sends a cookie to every port of a machine, other users' servers included,
 * so the cookie holds only a pass to the page's own files. Data and commands need the token itself.
 */
export class Gate {
  readonly token = randomBytes(32).toString("base64url");
  private readonly pass = createHmac("sha256", this.token).update("page").digest("base64url");
  private readonly tickets = new LRUCache<string, true>({ max: 10, ttl: TICKET_MS });

  /** Stands in for the token where others could read it: in a browser's arguments. */
  issueTicket(): string {
    const ticket = randomBytes(24).toString("base64url");
    this.tickets.set(ticket, true);
    return ticket;
  }

  redeem(request: Request, ticket: string): boolean {
    return isOurs(request) && this.tickets.has(ticket) && this.tickets.delete(ticket);
  }

  admitsSocket(request: Request): boolean {
    const token = new URLSearchParams(request.url?.split("?")[1]).get("token");
    return isOurs(request) && same(token ?? "", this.token);
  }

  admitsPage(request: Request): boolean {
    const cookies = request.headers.cookie?.split(/;\s*/) ?? [];
    const passed = isOurs(request) && cookies.some((cookie) => same(cookie, this.cookie(request)));
    return passed || this.admitsSocket(request);
  }

  /** Named by the port, so that two hosts do not overwrite each other's. */
  cookie({ headers }: Request): string {
    return `flowscope-${LOOPBACK.exec(headers.host ?? "")?.[2]?.slice(1) ?? 80}=${this.pass}`;
  }
}

/** A foreign Host is a rebound DNS name, and a foreign Origin is another site's script. */
function isOurs({ headers: { host = "", origin } }: Request): boolean {
  return LOOPBACK.test(host) && (origin === undefined || origin === `http://${host}`);
}

/** Digests have one length, so neither the content nor the length shows in the time taken. */
function same(given: string, secret: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(secret));
}
