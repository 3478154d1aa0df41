import { expect, test, vi } from "vitest";
import { Mask } from "./masking.ts";
import { keysIn, safeLength, secretHider } from "./secrets.ts";

const KEY = "sk-test-0123456789abcdef";
const ODD = 'pa"ss\\wörd-1';
const mask = new Mask().add(keysIn({ API_KEY: KEY, DB_PASSWORD: ODD }));

test("a setting that is only named like a key is none", () => {
  const env = {
    SORT_KEY: "temperature",
    MAX_TOKENS: "10000000",
    SEED_KEY: "1234567890",
    TOKENIZER: "bert-base-uncased",
    SSH_KEY_PATH: "/keys/id_rsa",
    TARGET_KEY: "formation_energy_per_atom",
    RUN_KEY: "Cu-Ni-2024",
    OPENAI_API_KEY: "anything",
    SECRET_NAME: "production",
    GNOME_KEYRING_CONTROL: "/run/user/1000/keyring",
    SHORT_KEY: "a-1",
    DB_PASSWORD: "swordfish",
    HF_TOKEN: " hf_abc123def ",
    HUB_KEY: "hf_QwErTyUiOpAsDfGh",
    LAB_API_KEY: "my-lab-server",
  };
  expect(keysIn(env)).toEqual([
    ["DB_PASSWORD", "swordfish"],
    ["HF_TOKEN", "hf_abc123def"],
    ["HUB_KEY", "hf_QwErTyUiOpAsDfGh"],
    ["LAB_API_KEY", "my-lab-server"],
  ]);
});

test("a key that contains another is hidden whole", () => {
  const env = { API_KEY: KEY, SIGNED_KEY: `${KEY}.signature` };
  expect(secretHider(env)(env.SIGNED_KEY)).toBe("[SIGNED_KEY]");
  expect(new Mask().add(keysIn(env)).within([env.SIGNED_KEY])).toEqual(["[SIGNED_KEY]"]);
});

test("a key is masked in a name, inside JSON in a string, and where a preview cuts it short", () => {
  const cut = `"${KEY.slice(0, 15)}…", and so on…`;
  expect(mask.within({ [KEY]: [ODD, JSON.stringify({ ODD }), cut, 1] })).toEqual({
    "[API_KEY]": ["[DB_PASSWORD]", '{"ODD":"[DB_PASSWORD]"}', '"[API_KEY]…", and so on…', 1],
  });
});

test("in a record each string keeps its length, and inline bytes are masked too", () => {
  const bytes = Buffer.concat([Buffer.of(0x80), Buffer.from(KEY)]);
  const record = { said: `a ${KEY} b ${ODD}`, pickle: { $: "base64", text: bytes.toString("base64") } };
  const { said, pickle } = JSON.parse(mask.record(Buffer.from(JSON.stringify(record))).toString());
  expect(said).toBe("a [API_KEY]*************** b [DB_PASSWOR]");
  expect(said).toHaveLength(record.said.length);
  expect(Buffer.from(pickle.text, "base64")).toEqual(mask.file(bytes));
  expect(mask.file(bytes).toString("latin1")).toBe("\x80[API_KEY]***************");
});

test("the end of a stream waits while it may be the start of a key", () => {
  vi.stubEnv("API_KEY", KEY);
  expect(["Use sk-te", `Use ${KEY}`, "Use sk-learn."].map(safeLength)).toEqual([4, 28, 13]);
  vi.unstubAllEnvs();
});
