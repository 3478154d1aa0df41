/** Structured cloning forgets an error's name, which is how bad input is told from a fault. */
export const KEEP_ERROR_NAMES = {
  serialize(message: { e?: unknown }): unknown {
    const { e } = message;
    return e instanceof Error
      ? { ...message, e: { name: e.name, message: e.message, stack: e.stack } }
      : message;
  },
  deserialize(message: { e?: object }): unknown {
    return message.e ? { ...message, e: Object.assign(new Error(), message.e) } : message;
  },
};
