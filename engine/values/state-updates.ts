// A graph's states and updates, with LangGraph's `Command` and `Send` known by shape, as from any copy of it.

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** A copy of a state, an update, a `Command` or a `Send`, or of a list of those, without these keys. */
export function without<T>(value: T, keys: string[]): T {
  if (keys.length === 0 || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => without(item, keys)) as T;
  if (isFields(value))
    return Object.fromEntries(Object.entries(value).filter(([key]) => !keys.includes(key))) as T;
  const { lg_name: kind, update, goto, args } = value as Fields;
  if (kind === "Send") return changed(value, { args: without(args, keys) });
  if (kind !== "Command") return value;
  return changed(value, { update: update && without(updateIn(value), keys), goto: without(goto, keys) });
}

/** A copy of the same class. */
export function changed<T extends object>(value: T, fields: Fields): T {
  return Object.assign(Object.create(Object.getPrototypeOf(value) as object) as T, value, fields);
}

/** The keys that a node's return value, or a graph's input, writes. */
export function updateIn(value: unknown): Fields {
  if (Array.isArray(value)) return Object.assign({}, ...value.map(updateIn)) as Fields;
  const { lg_name: kind, update } = Object(value) as Fields;
  if (kind !== "Command") return typeof value === "object" ? { ...value } : {};
  return Array.isArray(update)
    ? Object.fromEntries(update as [string, unknown][])
    : { ...(update as Fields) };
}
