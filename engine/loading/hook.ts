import { InputError } from "../system/input-error.ts";

/** A webhook's URL, or a command's `argv`. */
export type Hook = string | readonly string[];

/** No error quotes what was given, since a URL with one wrong letter is still a secret. */
export function checkWebhook(url: string, owner: string): string {
  const trimmed = url.trim();
  if (/^https?:\/\/\S+$/i.test(trimmed) && URL.canParse(trimmed)) return trimmed;
  const fault = trimmed === "" ? "is empty" : "is not one";
  throw new InputError(
    `${owner} needs a URL that starts with https:// or http://, and what it got ${fault}. A command goes in the campaign's notify, as a list of its words.`,
  );
}

export function checkHook(hook: unknown): Hook {
  const owner = "campaign()'s notify";
  if (hook instanceof URL || typeof hook === "string") return checkWebhook(String(hook), owner);
  if (Array.isArray(hook) && hook[0] && hook.every((word) => typeof word === "string")) return hook;
  throw new InputError(`${owner} must be a URL, or a command as a list of texts: ["./tell-me.sh", "now"].`);
}

/** The URLs in a hook, those in a command's words included. */
export function urlsIn(hook: Hook | undefined): string[] {
  if (typeof hook === "string") return [hook];
  return hook?.flatMap((word) => word.match(/https?:\/\/[^\s"']+/gi) ?? []) ?? [];
}
