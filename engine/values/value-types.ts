export interface ValueContext {
  /** The folder of the run that the value belongs to. Files are kept there. */
  dir?: string | undefined;
}

/** Teaches the codec a class of our own. `write` gives data that the codec can already carry. */
export interface ValueType<T = unknown, Data = unknown> {
  name: string;
  test(value: object): boolean;
  write(value: T, context: ValueContext): Data;
  read(data: Data, context: ValueContext): T;
  /** The one field of its data that says which value it is, when the rest may change. */
  identity?: string;
  /** `write` reads only its class and its own enumerable fields, and gives a new object. */
  byFields?: boolean;
}

export const valueTypes = new Map<string, ValueType>();

export function defineValueType<T, Data>(type: ValueType<T, Data>): void {
  valueTypes.set(type.name, type);
}
