import fs from "node:fs";
import { campaign, command, file, task, type FileValue } from "flowscope";

const copy = command({ name: "copy" }, (deck: FileValue) => ({
  argv: ["sh", "-c", 'cp -R "$0" again; cp mine/a.draft 10.txt; touch 9.txt', deck],
  files: { mine: deck },
  outputs: ["again", "*.txt"],
}));

const read = task({ name: "read" }, (folder: FileValue) => fs.readFileSync(`${folder.path}/a.draft`, "utf8"));

export default campaign({
  name: "folders",
  async run() {
    const deck = file("deck");
    const { outputs } = await copy(deck);
    return { deck, again: outputs.again, keys: Object.keys(outputs), text: await read(outputs.again) };
  },
});
