import type { ContextMenuParams, MenuItemConstructorOptions } from "electron";
import { mayOpenOutside } from "./policy.ts";

export interface MenuActions {
  chooseFolder(): void;
  openFolder(workspace: string): void;
  /** Through the window's history. */
  go(offset: -1 | 1): void;
  openLink(url: string): void;
  copyText(text: string): void;
  copyImage(x: number, y: number): void;
}

/** `recent` is null for a workspace on another machine, where this one's folders mean nothing. */
export function menuTemplate(
  platform: NodeJS.Platform,
  recent: string[] | null,
  actions: MenuActions,
): MenuItemConstructorOptions[] {
  const mac = platform === "darwin";
  const opening: MenuItemConstructorOptions[] = [
    { label: "Open Folder…", accelerator: "CmdOrCtrl+O", click: () => actions.chooseFolder() },
    {
      label: "Open Recent",
      enabled: Boolean(recent?.length),
      submenu: (recent ?? []).map((workspace) => ({
        // A single ampersand would mark a shortcut.
        label: workspace.replaceAll("&", "&&"),
        click: () => actions.openFolder(workspace),
      })),
    },
    { type: "separator" },
  ];
  const go: MenuItemConstructorOptions[] = [
    { label: "Back", accelerator: mac ? "Cmd+[" : "Alt+Left", click: () => actions.go(-1) },
    { label: "Forward", accelerator: mac ? "Cmd+]" : "Alt+Right", click: () => actions.go(1) },
  ];
  return [
    ...(mac ? [{ role: "appMenu" as const }] : []),
    { label: "File", submenu: [...(recent ? opening : []), { role: mac ? "close" : "quit" }] },
    { role: "editMenu" },
    { role: "viewMenu" },
    { label: "Go", submenu: go },
    { role: "windowMenu" },
  ];
}

export type Clicked = Pick<
  ContextMenuParams,
  "x" | "y" | "linkURL" | "hasImageContents" | "isEditable" | "selectionText"
> & {
  editFlags: Pick<ContextMenuParams["editFlags"], "canCut" | "canCopy" | "canPaste">;
};

export function contextMenuTemplate(
  { x, y, linkURL, hasImageContents, isEditable, selectionText, editFlags }: Clicked,
  history: { back: boolean; forward: boolean },
  actions: MenuActions,
): MenuItemConstructorOptions[] {
  const items: MenuItemConstructorOptions[] = [];
  if (mayOpenOutside(linkURL))
    items.push(
      { label: "Open Link", click: () => actions.openLink(linkURL) },
      { label: "Copy Link", click: () => actions.copyText(linkURL) },
    );
  if (hasImageContents) items.push({ label: "Copy Image", click: () => actions.copyImage(x, y) });
  if (isEditable)
    items.push(
      { role: "cut", enabled: editFlags.canCut },
      { role: "copy", enabled: editFlags.canCopy },
      { role: "paste", enabled: editFlags.canPaste },
      { role: "selectAll" },
    );
  else if (selectionText !== "") items.push({ role: "copy" });
  if (items.length > 0) return items;
  return [
    { label: "Back", enabled: history.back, click: () => actions.go(-1) },
    { label: "Forward", enabled: history.forward, click: () => actions.go(1) },
    { role: "reload" },
  ];
}
