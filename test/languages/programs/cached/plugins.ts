import { task } from "flowscope";

const name = "lazy";

export const lazily = task({ name: "lazily", cache: true }, async () => (await import(`./${name}.ts`)).WORD);
