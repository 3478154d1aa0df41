// Node's globals, for the host's queries in an exported page.
export { Buffer } from "buffer";
