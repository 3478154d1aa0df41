// LangChain's `registerConfigureHook`, for every copy of LangChain in the thread and with none of them loaded.
// All copies share one AsyncLocalStorage, and look their hooks up among the context variables of its store.
import { AsyncLocalStorage } from "node:async_hooks";
import { asyncContext } from "../flow/async-context.ts";

const STORAGE = Symbol.for("ls:tracing_async_local_storage");
const VARIABLES = Symbol.for("lc:context_variables");
const CONFIG = Symbol.for("lc:child_config");
const HOOK = { contextVar: "flowscope:spans", inheritable: false };

/** The key of a config's metadata that names a graph's untracked keys for callbacks, which cannot reach the graph. */
export const UNTRACKED_METADATA = "flowscope_untracked";

type Variables = Record<PropertyKey, unknown>;
type Store = { [VARIABLES]?: Variables; extra?: { [CONFIG]: { metadata: unknown } } };

const hooked = new WeakSet<Variables>();

/** A proxy, because each copy keeps its hooks under a symbol of its own, which only its description gives away. */
function withHook(handler: object, variables: Variables = {}): Variables {
  if (hooked.has(variables)) return variables;
  const proxy = new Proxy(variables, {
    get(target, key) {
      if (key === HOOK.contextVar) return handler;
      if (typeof key !== "symbol" || key.description !== "lc:configure_hooks") return target[key];
      return [...new Set([...((target[key] ?? []) as unknown[]), HOOK])];
    },
  });
  hooked.add(proxy);
  return proxy;
}

function sharedStorage(): AsyncLocalStorage<Store | undefined> {
  const shared = globalThis as { [STORAGE]?: AsyncLocalStorage<Store | undefined> };
  shared[STORAGE] ??= new AsyncLocalStorage();
  return shared[STORAGE];
}

/** Gives the callback handler to every call that a run's code makes. */
export function hookLangChain(handler: object): void {
  const storage = sharedStorage();
  const getStore = storage.getStore.bind(storage);
  storage.getStore = () => {
    if (!asyncContext.getStore()) return getStore();
    const store = getStore() ?? {};
    store[VARIABLES] = withHook(handler, store[VARIABLES]);
    return store;
  };
}

/** LangChain calls handlers outside the node's config, which is what tells a scope where in the graph it is. */
export function inNodeOf<T>(metadata: unknown, fn: () => T): T {
  return sharedStorage().run({ extra: { [CONFIG]: { metadata } } }, fn);
}
