import { useMemo, useSyncExternalStore } from "react";
import type { Cause } from "../../../engine/host/protocol.ts";
import { CAUSES } from "./causes.ts";

const THEME = ["surface", "panel", "line", "line-strong", "text", "muted", "active", "bad"] as const;
const TOKENS = [...THEME, ...(Object.keys(CAUSES) as Cause[]), "bad-bar", "frame", "span"] as const;
const HUES = 8;

export type Colours = Record<(typeof TOKENS)[number], string> & { ofName(name: string): string };

const darkness = matchMedia("(prefers-color-scheme: dark)");
/** In the order in which they were first seen, and shared, so that a name has one colour in every run. */
const hues = new Map<string, number>();

/** The theme's colours as a canvas takes them, which knows neither `var` nor `light-dark`. */
export function useColours(): Colours {
  const dark = useSyncExternalStore(onThemeChange, () => darkness.matches);
  return useMemo(() => resolveColours(dark), [dark]);
}

function onThemeChange(listener: () => void): () => void {
  darkness.addEventListener("change", listener);
  return () => darkness.removeEventListener("change", listener);
}

function resolveColours(dark: boolean): Colours {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.colorScheme = dark ? "dark" : "light";
  const resolve = (token: string): string => {
    probe.style.color = `var(--${token})`;
    return getComputedStyle(probe).color;
  };
  const named = Object.fromEntries(TOKENS.map((token) => [token, resolve(token)]));
  const palette = Array.from({ length: HUES }, (_, hue) => resolve(`hue-${hue}`));
  probe.remove();
  const ofName = (name: string): string => {
    if (!hues.has(name)) hues.set(name, hues.size % HUES);
    return palette[hues.get(name) ?? 0] ?? "";
  };
  return { ...named, ofName } as Colours;
}
