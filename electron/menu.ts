import type { MenuItemConstructorOptions } from "electron";

export interface MenuActions {
  chooseFolder(): void;
  openFolder(workspace: string): void;
}

export function menuTemplate(
  platform: NodeJS.Platform,
  recent: string[],
  actions: MenuActions,
): MenuItemConstructorOptions[] {
  const mac = platform === "darwin";
  const file: MenuItemConstructorOptions[] = [
    { label: "Open Folder…", accelerator: "CmdOrCtrl+O", click: () => actions.chooseFolder() },
    {
      label: "Open Recent",
      enabled: recent.length > 0,
      submenu: recent.map((workspace) => ({
        // A single ampersand would mark a shortcut.
        label: workspace.replaceAll("&", "&&"),
        click: () => actions.openFolder(workspace),
      })),
    },
    { type: "separator" },
    { role: mac ? "close" : "quit" },
  ];
  return [
    ...(mac ? [{ role: "appMenu" as const }] : []),
    { label: "File", submenu: file },
    { role: "editMenu" },
    { role: "viewMenu" },
    { role: "windowMenu" },
  ];
}
