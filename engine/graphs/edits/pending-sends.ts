// A `Send` carries its own input, made from the state before the step began. An edit must reach that too.
import { messageOf } from "../../flow/errors.ts";
import { describe } from "../../flow/future.ts";
import { chooser, earlierEdit, keysBehind, type Route } from "../../store/journal/routes.ts";
import { isEncodedObject, unshare, type Encoded } from "../../values/encoded.ts";
import { canonical } from "../../values/hash.ts";
import { EditRefused } from "../driver.ts";
import { isFields, without } from "../../values/state-updates.ts";
import type { EditFacts, EditSource, SendLike } from "./edit-facts.ts";

export interface Reissued {
  /** The very array that was given, if nothing changes. */
  sends: SendLike[];
  notes: string[];
}

/** The `Send`s that one task would have made from the edited state. It refuses when they cannot be had. */
export async function reissue(source: EditSource, route: Route, edit: EditFacts): Promise<Reissued> {
  const { sends } = source;
  const keys = keysBehind(route, Object.keys(edit.after));
  if (keys.length === 0) return { sends, notes: [] };
  const text = (value: unknown): string =>
    canonical(unshare(describe(without(value, edit.untracked), edit.dir)));
  const askable = route.by === "router" && !keys.some((key) => source.isShared(key));
  // Format 1 does not say whose the `Send`s are. They are the router's if it makes them again.
  const repeats = (): Promise<boolean> =>
    source.ask(edit.before).then(
      (choice) => text(choice.sends) === text(sends),
      () => false,
    );
  if (!askable || !(source.routersKnown || (await repeats())))
    return patch({ ...route, by: "command" }, sends, keys, edit);

  const { chosen, sends: anew } = await source.ask(edit.after).catch((error: unknown) => {
    throw new EditRefused(`${chooser(route)} fails on the edited state: ${messageOf(error)}`);
  });
  if (chosen.join() !== source.chosen.join()) {
    const choice = `would choose other nodes on the edited state (${chosen.join(", ") || "none"})`;
    throw new EditRefused(
      `${chooser(route)} ${choice}, and its choice is already made. ${earlierEdit(route)}`,
    );
  }
  if (text(anew) === text(sends)) return { sends, notes: [] };
  const asked = `${chooser(route)} was asked again with the edited ${keys.join(", ")}`;
  const count = anew.length === sends.length ? "" : `: ${anew.length} in place of ${sends.length}`;
  return { sends: anew, notes: [`${asked}, and made its Sends anew${count}.`] };
}

/** With no router to ask, only a plain copy of a key can be brought up to date. */
function patch(route: Route, given: SendLike[], keys: string[], edit: EditFacts): Reissued {
  const { before, after, dir } = edit;
  const plain = (value: unknown): Encoded => unshare(describe(value, dir));
  const notes: string[] = [];
  let sends = given;
  for (const key of keys) {
    const old = plain(before[key]);
    if (canonical(old) === canonical(plain(after[key]))) continue;
    const copies = given.every(
      ({ args }) => isFields(args) && key in args && canonical(plain(args[key])) === canonical(old),
    );
    if (copies) {
      sends = sends.map((send) => edit.withField(send, key, after[key]));
      notes.push(
        `The Sends of ${route.node} carry a copy of ${key}, which was edited too. Their other fields stay as they were.`,
      );
    } else if (
      before[key] !== undefined &&
      carries(
        given.map(({ args }) => plain(args)),
        old,
      )
    ) {
      const reason = `${chooser(route)} has already made its Sends from ${key}, so this edit would not reach them.`;
      throw new EditRefused(`${reason} ${earlierEdit(route)}`);
    } else {
      const doubt = `${chooser(route)} had already made its Sends, perhaps from ${key}, and the edit does not change them.`;
      notes.push(`${doubt} ${earlierEdit(route)}`);
    }
  }
  return { sends, notes };
}

/** Whether the payloads are made from a value: each holds it, or they share out its items. */
function carries(payloads: Encoded[], value: Encoded): boolean {
  // These turn up in a payload by chance.
  if (["0", "1", '""', "true", "false", "null", "[]", "{}"].includes(JSON.stringify(value))) return false;
  const parts = payloads.map((payload) => new Set(partsOf(payload, 3)));
  if (parts.every((own) => own.has(canonical(value)))) return true;
  const items = new Set(Array.isArray(value) ? value.map((item) => canonical(item)) : []);
  return parts.every((own) => [...own].some((part) => items.has(part)));
}

function partsOf(value: Encoded, depth: number): string[] {
  const children = Array.isArray(value)
    ? value
    : isEncodedObject(value) && !("$" in value)
      ? Object.values(value)
      : [];
  return [canonical(value), ...(depth === 0 ? [] : children.flatMap((child) => partsOf(child, depth - 1)))];
}
