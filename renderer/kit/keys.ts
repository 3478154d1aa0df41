export type KeyPress = Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">;

/** `keys` is such as `F10`, `Shift+F5`, `Mod+K` or `?`. `Mod` is Ctrl or ⌘. */
export function matches(keys: string, press: KeyPress): boolean {
  const parts = keys.split(/\+(?=.)/);
  const key = parts.pop() ?? "";
  // Which signs need Shift depends on the keyboard's layout.
  const sign = /^[^a-z]$/i.test(key);
  return (
    key.toLowerCase() === press.key.toLowerCase() &&
    parts.includes("Mod") === (press.ctrlKey || press.metaKey) &&
    parts.includes("Alt") === press.altKey &&
    (sign || parts.includes("Shift") === press.shiftKey)
  );
}

/** Whether the keys do something even while the user is typing in a field. */
export function worksWhileTyping(keys: string): boolean {
  return /^Mod\+|(^|\+)F\d+$/.test(keys);
}

export function formatKeys(keys: string): string {
  return keys.replace("Mod", /Mac/.test(navigator.userAgent) ? "⌘" : "Ctrl");
}
