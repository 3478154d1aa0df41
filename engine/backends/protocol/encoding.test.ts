import fc from "fast-check";
import { expect, test } from "vitest";
import { encode } from "../../values/encode.ts";
import { decodeMessage, encodeMessage, MalformedMessage, MessageReader } from "./encoding.ts";

const values = fc
  .anything({ withTypedArray: true, withMap: true, withBigInt: true, stringUnit: "binary" })
  .map((value) => encode(value));
const bytesOf = (message: unknown, maxJsonBytes?: number) =>
  Buffer.concat(encodeMessage(message, maxJsonBytes));

test("messages come out of a stream as they went in, however it is cut", () => {
  fc.assert(
    fc.property(fc.array(values), fc.integer({ min: 1, max: 300 }), (given, size) => {
      const messages = given.map((value) => ({ value }));
      const stream = Buffer.concat(messages.map((message) => bytesOf(message)));
      const read: unknown[] = [];
      const reader = new MessageReader((message) => read.push(message));
      for (let at = 0; at < stream.length; at += size) reader.push(stream.subarray(at, at + size));
      expect(read).toStrictEqual(messages);
    }),
    { seed: 15 },
  );
});

test("what JSON would lose or misread is kept", () => {
  const message = {
    timeoutMs: Infinity,
    half: "\ud800",
    large: new Uint8Array(100_000).fill(3),
    lookalike: encode({ $: "bytes", part: 1 }),
  };
  expect(decodeMessage(bytesOf(message))).toStrictEqual(message);
});

test("a message that is too long for one string goes in several parts", () => {
  const message = { work: { arrivals: ["a".repeat(80), ["b".repeat(80)], Uint8Array.of(1), 5] } };
  const bytes = bytesOf(message, 100);
  const lengths = Array.from({ length: bytes.readUInt32BE() }, (_, part) => bytes.readUInt32BE(4 + 4 * part));
  expect(Math.max(...lengths)).toBeLessThanOrEqual(100);
  expect(decodeMessage(bytes)).toStrictEqual(message);
});

test("bytes that are no message are refused", () => {
  expect(() => decodeMessage(Buffer.from("Welcome to the cluster\n"))).toThrow(MalformedMessage);
  expect(() => decodeMessage(bytesOf({ t: "load" }).fill("x", 8))).toThrow(MalformedMessage);
  expect(() => decodeMessage(bytesOf({ t: "load" }).subarray(0, -1))).toThrow("one whole message");
});
