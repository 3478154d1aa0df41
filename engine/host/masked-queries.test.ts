import { expect, onTestFinished, test } from "vitest";
import { FINISH, journal, temporaryWorkspace, writeFile } from "../store/disk/fixtures/journals.ts";
import { client } from "./fixtures/client.ts";
import { startHost } from "./host.ts";

test("an edit made in the window cannot put a key's name in the key's place", async () => {
  const workspace = temporaryWorkspace();
  writeFile(workspace, ".env", "LAB_API_KEY=sk-test-0123456789abcdef");
  journal(workspace, "quoted").append([FINISH]);
  const host = await startHost(workspace);
  onTestFinished(() => host.close());
  const { rpc } = await client(host.url).connect();
  const said = "Use [LAB_API_KEY].";
  const fork = { at: "0", state: {}, settings: {}, detach: false };
  const edits = [
    () => rpc.control("quoted", { type: "edit", state: { notes: [said] } }),
    () => rpc.fork("quoted", { ...fork, state: { said } }),
    () => rpc.fork("quoted", { ...fork, settings: { messages: said } }),
    () => rpc.resume("quoted", { settings: { said }, detach: false }),
  ];
  for (const edit of edits)
    await expect(edit()).rejects.toMatchObject({ message: expect.stringContaining("has [LAB_API_KEY]") });
});
