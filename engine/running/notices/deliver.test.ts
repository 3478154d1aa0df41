import { expect, test } from "vitest";
import { loopback } from "../../../test/loopback.ts";
import { deliver } from "./deliver.ts";

const notice: any = { event: "done", run: "r", title: "$(exit 9)", message: "m" };
const site = { cwd: ".", env: process.env };

test("a webhook that hangs, redirects or is gone is reported without its URL", async () => {
  const { url, requests, server } = await loopback(
    ({ path }, response) => path === "/hangs" || response.writeHead(307, { location: "/elsewhere" }).end(),
  );
  expect(await deliver(url.replace("//", "//me:pw@"), notice, site)).toBe(
    "the webhook answered with status 307",
  );
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([`Basic ${btoa("me:pw")}`]);
  expect(await deliver(`${url}/hangs`, notice, site, 50)).toBe("the webhook did not answer within 0.05 s");
  server.close().closeAllConnections();
  expect(await deliver(url, notice, site)).toMatch(/^the webhook could not be reached \(\w+\)$/);
});

test("a command gets the notice as text, and one that hangs, fails or is missing is reported", async () => {
  const shell = (script: string, ms?: number) => deliver(["sh", "-c", script], notice, site, ms);
  expect(
    await shell(`test "$FLOWSCOPE_NOTICE" = '$(exit 9). m' && grep -q '"event":"done"'`),
  ).toBeUndefined();
  expect(await shell("sleep 60", 50)).toBe("the command sh did not end within 0.05 s, and was killed");
  expect(await shell("echo no https://host/secret >&2; exit 3")).toBe(
    "the command sh ended with exit code 3: no [URL]",
  );
  expect(await deliver(["./absent"], notice, site)).toBe("the command absent could not be started (ENOENT)");
});
