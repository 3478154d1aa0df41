import { createContext, use, useMemo } from "react";
import type { WorkspaceInfo } from "../../engine/host/protocol.ts";
import { host } from "./connection.ts";

export const WorkspaceContext = createContext<WorkspaceInfo>({
  path: "",
  name: "",
  trusted: false,
  preferences: {},
});

export function useWorkspace(): WorkspaceInfo {
  return use(WorkspaceContext);
}

const changed = new Map<string, string>();

/** What the window remembers about this workspace, from one launch to the next. */
export function usePreferences(): Pick<Storage, "getItem" | "setItem"> {
  const { preferences } = useWorkspace();
  return useMemo(
    () => ({
      getItem: (key) => changed.get(key) ?? preferences[key] ?? null,
      setItem(key, value) {
        changed.set(key, value);
        // A read-only workspace still works; it only forgets.
        host.remember(key, value).catch(() => {});
      },
    }),
    [preferences],
  );
}
