// Files of any size leave through an address that works once, since a link cannot carry the token without showing it.
import { randomBytes } from "node:crypto";
import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { LRUCache } from "lru-cache";
import { contentsOf, type OpenFile } from "../views/files/run-files.ts";

export const DOWNLOAD_PATH = "/download/";
const VALID_MS = 60_000;

export class Downloads {
  private readonly offered = new LRUCache<string, OpenFile>({ max: 100, ttl: VALID_MS });

  offer(file: OpenFile): string {
    const address = DOWNLOAD_PATH + randomBytes(24).toString("base64url");
    this.offered.set(address, file);
    return address;
  }

  send(address: string, response: ServerResponse): void {
    const file = this.offered.get(address);
    this.offered.delete(address);
    if (!file) return void response.writeHead(404).end();
    // Whatever it holds, no browser may take it for a page of ours.
    response.writeHead(200, {
      "Content-Type": "application/octet-stream",
      "Content-Disposition": "attachment",
      "Content-Security-Policy": "sandbox; default-src 'none'",
      "Content-Length": file.size,
    });
    // A broken connection is what tells the browser that the file is not whole.
    pipeline(contentsOf(file), response).catch(() => response.destroy());
  }
}
