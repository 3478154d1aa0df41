import { hashKey, keepPreviousData, useQuery as useCachedQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { FileInfo } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { queryClient, type Answer } from "../../connection/query-client.ts";
import { useQuery } from "../../connection/use-query.ts";

const POLL_MS = 500;

/** Until a new path has been answered, the last one's file is given. */
export function useFile(run: string, path: string | null, changing = true): Answer<FileInfo | null> {
  // Even after its run has ended, a job that was left with a cluster writes on. A file value never changes.
  const everyMs = changing && !path?.startsWith("files/") ? POLL_MS : undefined;
  return useQuery("file", path === null ? null : [run, path], { version: String(changing), everyMs });
}

export interface Fetched {
  path: string;
  bytes: Uint8Array;
}

/** The whole of a file, again whenever it changes. The last bytes stay until the next have come. */
export function useBytes(run: string, file: FileInfo | null | undefined): Answer<Fetched> {
  const { path = "", size = 0, modified } = file ?? {};
  // One fetch at a time, or a file that grows faster than it is fetched would never be shown.
  const [asked, setAsked] = useState({ run, path, size, modified });
  const { data, error, isFetching } = useCachedQuery(
    {
      queryKey: ["bytes", [], asked],
      queryFn: async () => ({ path: asked.path, bytes: await fetchBytes(asked.run, asked.path, asked.size) }),
      enabled: asked.path !== "",
      placeholderData: keepPreviousData,
      staleTime: Infinity,
      structuralSharing: false,
      retry: false,
    },
    queryClient,
  );
  const wanted = { run, path, size, modified };
  if (!isFetching && hashKey([wanted]) !== hashKey([asked])) setAsked(wanted);
  return { data, error: error?.message };
}

export async function fetchBytes(run: string, path: string, size: number): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = new Uint8Array(size);
  let filled = 0;
  while (filled < size) {
    const piece = atob(await host.fileBytes(run, path, filled)).slice(0, size - filled);
    if (piece === "") break;
    for (let index = 0; index < piece.length; index++) bytes[filled + index] = piece.charCodeAt(index);
    filled += piece.length;
  }
  return bytes.subarray(0, filled);
}
