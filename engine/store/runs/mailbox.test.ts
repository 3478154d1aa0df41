import { expect, onTestFinished, test } from "vitest";
import { workspace } from "../../../test/workspace.ts";
import { receiveCommands, sendCommand, type RunCommand } from "./mailbox.ts";
import { claimRun } from "./owner.ts";

test("an owner obeys what was asked while it was loading, and nothing that was asked of an earlier one", async () => {
  const run = workspace({ "run/commands/0-earlier.ask": '{"type":"pause"}' }).path("run");
  const claim = claimRun(run);
  onTestFinished(() => claim.release());
  const sent = sendCommand(run, { type: "cancel" });
  const obeyed: RunCommand[] = [];
  onTestFinished(receiveCommands(run, (command) => void obeyed.push(command)));
  await sent;
  expect(obeyed).toEqual([{ type: "cancel" }]);
});
