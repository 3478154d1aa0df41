import { hash } from "node:crypto";
import fs from "node:fs";

const field = new Float64Array(12_500_000).map((_, i) => i);
const start = performance.now();
for (const name of ["there", "back"]) {
  const copy = field.slice();
  fs.writeFileSync(`${name}-${hash("sha256", new Uint8Array(copy.buffer))}`, copy);
}
console.log(JSON.stringify({ ms: performance.now() - start }));
