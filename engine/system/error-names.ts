/** Structured cloning forgets an error's name and code, which tell bad input and a full disk from a fault. */
export const KEEP_ERROR_NAMES = {
  serialize(message: { e?: unknown }): unknown {
    const { e } = message;
    return e instanceof Error
      ? {
          ...message,
          e: { name: e.name, message: e.message, stack: e.stack, code: (e as { code?: unknown }).code },
        }
      : message;
  },
  deserialize(message: { e?: object }): unknown {
    return message.e ? { ...message, e: Object.assign(new Error(), message.e) } : message;
  },
};
