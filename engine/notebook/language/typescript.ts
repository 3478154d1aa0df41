import { createRequire } from "node:module";
import type TypeScript from "typescript";

// An import would first scan all 9 MB of it for the names of its exports.
export const ts = createRequire(import.meta.url)("typescript") as typeof TypeScript;
