// LangChain's values, known by their markers so that this file need not import it.
import { requireEntry } from "../system/installation.ts";
import { lineageOf } from "./classes.ts";
import { defineValueType } from "./value-types.ts";
import type * as Classes from "./langchain-classes.ts";

type Fields = Record<string, unknown>;

const classes = (): typeof Classes => requireEntry("langgraph-classes") as typeof Classes;
const named = (name: string) => (value: object) => (value as Fields).lg_name === name;

function fieldsOf(value: object): Fields {
  const own = Object.entries(value).filter(
    ([key, field]) => field !== undefined && !/^(lc_|lg_name$)/.test(key),
  );
  return Object.fromEntries(own);
}

const MESSAGE_CLASS = /^(Human|AI|System|Tool|Function|Chat|Remove)Message(Chunk)?$/;

defineValueType<object, Fields>({
  name: "message",
  byFields: true,
  test: (value) => Symbol.for("langchain.message") in value,
  write(message) {
    const { type: _type, ...fields } = fieldsOf(message);
    return { class: lineageOf(message).find((name) => MESSAGE_CLASS.test(name)) ?? "ChatMessage", ...fields };
  },
  read({ class: name, ...fields }) {
    const Message = Reflect.get(classes().messages, name as string) as new (fields: Fields) => object;
    return Object.assign(new Message(fields), fields);
  },
});

defineValueType<object, Fields>({
  name: "Command",
  test: named("Command"),
  write: fieldsOf,
  read: (fields) => new (classes().Command)(fields),
});

defineValueType<object, Fields>({
  name: "Send",
  test: named("Send"),
  write: fieldsOf,
  read: (fields) => Object.assign(new (classes().Send)(fields.node as string, undefined), fields),
});

defineValueType<{ value: unknown }, Fields>({
  name: "Overwrite",
  test: named("Overwrite"),
  write: ({ value }) => ({ value }),
  read: ({ value }) => new (classes().Overwrite)(value),
});
