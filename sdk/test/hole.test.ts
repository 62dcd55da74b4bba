/** Run by tests/sdk, which installs the packed SDK, and starts a daemon and the sites. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { inspect } from "node:util";
import { createHole, createWallet, HoleError, OutcomeUnknown, Refused, RunFailed, Unreachable } from "@trodden/sdk";

const { SHOP = "", PRODUCTS, TRODDEN_URL = "", TRODDEN_API_KEY = "" } = process.env;
const hole = createHole();
const cartItem = { route: "create_cart_item", inputs: { product: "alder-tent", quantity: 1 } };

function raises(kind: new (...args: never[]) => HoleError, code: string) {
  return (error: unknown) => error instanceof kind && error.code === code;
}

test("an intent gives the rows of the answer's list, or its one object", async () => {
  const orders = await hole.fill<{ status: string }>({ intent: "open orders", url: SHOP });
  assert.ok(orders.ok);
  assert.deepEqual(new Set(orders.items.map((order) => order.status)), new Set(["open"]));
  assert.match(orders.source ?? "", /list_orders$/);
  const order = await hole.fill<{ id: number }>({ intent: "order 5012", url: SHOP });
  assert.deepEqual(order.ok && order.items.map((each) => each.id), [5012]);
});

test("one page says that it is a part, and a stream or a count is of the whole list", async () => {
  const page = await hole.fill({ route: "list_products" });
  assert.equal(page.ok && page.complete, false);
  const slugs = new Set<string>();
  for await (const { slug } of hole.stream<{ slug: string }>({ route: "list_products" })) slugs.add(slug);
  assert.equal(slugs.size, Number(PRODUCTS));
  const counted = await hole.fill({ route: "list_products", count: true });
  assert.equal(counted.ok && counted.data.value, slugs.size);
});

test("a paused run is taken up by another client, and answered once", async () => {
  const { runId } = await hole.fill({ route: "get_order" });
  const paused = await createHole().resume(runId);
  assert.ok(!paused.ok);
  await assert.rejects(hole.answer(paused, { order: 5012 }), /asks for order_id/);
  const order = await hole.answer(paused, { order_id: 5012 });
  assert.equal(order.ok && order.data.id, 5012);
  await assert.rejects(hole.answer(paused, { order_id: 5003 }), { name: "Refused", status: 409 });
  await assert.rejects(hole.stream({ route: "get_order" }).next(), raises(RunFailed, "input_required"));
});

test("a write waits for approval, and its key keeps it from being made twice", async () => {
  const [declined, cancelled] = [await hole.fill(cartItem), await hole.fill(cartItem)];
  assert.ok(!declined.ok);
  assert.equal(declined.questions.approval?.request?.method, "POST");
  await assert.rejects(hole.answer(declined, { approval: false }), raises(RunFailed, "declined"));
  assert.equal((await hole.cancel(cancelled.runId)).status, "cancelled");
  const order = { ...cartItem, approve: true, idempotencyKey: "one tent" };
  assert.equal((await hole.fill(order)).runId, (await hole.fill(order)).runId);
});

test("a write whose answer is lost is no plain failure", async () => {
  await assert.rejects(hole.fill({ route: "pay", approve: true }), OutcomeUnknown);
});

test("numbers keep their digits", async () => {
  const sums = await hole.fill({ route: "list_sums" });
  const row = {
    id: "1234567890123456789",
    sum: "0.12345678901234567891",
    price: 1.5,
    note: 'a "12345678901234567890"',
  };
  assert.deepEqual(sums.ok && sums.items, [row]);
});

test("a wallet signs in place of a key, also where the key is kept elsewhere", async () => {
  const wallet = createWallet(readFileSync("wallet.pem", "utf8"));
  const remote = createHole({ key: "unused", wallet: { ...wallet, sign: async (message) => wallet.sign(message) } });
  const { runId } = await remote.fill({ route: "get_order", idempotencyKey: "clé" });
  assert.equal((await remote.resume(runId)).ok, false);
  const forged = createHole({ wallet: { ...wallet, sign: () => new Uint8Array(64) } });
  await assert.rejects(forged.resume(runId), raises(Refused, "invalid_token"));
  assert.throws(() => createWallet("not a key"), /Ed25519/);
});

test("errors have a type and a code", async () => {
  const unknownOrder = { route: "get_order", inputs: { order_id: 1 } };
  await assert.rejects(hole.fill(unknownOrder), raises(RunFailed, "not_found"));
  // @ts-expect-error: the option is misspelt
  await assert.rejects(hole.fill({ route: "list_products", limt: 1 }), raises(Refused, "unknown_argument"));
  await assert.rejects(createHole({ key: "wrong" }).fill(unknownOrder), { status: 401 });
  await assert.rejects(createHole({ baseUrl: SHOP }).fill(unknownOrder), raises(Refused, "unexpected_answer"));
  await assert.rejects(createHole({ baseUrl: TRODDEN_URL.replace("http", "https") }).fill(unknownOrder), Unreachable);
  await assert.rejects(hole.fill({ ...unknownOrder, signal: AbortSignal.abort() }), { name: "AbortError" });
  assert.throws(() => createHole({ baseUrl: "localhost:6969" }), raises(HoleError, "bad_input"));
});

test("a pasted URL and key work, and the key is never printed", async () => {
  const pasted = createHole({ baseUrl: ` ${TRODDEN_URL}/api/v1/\n`, key: `${TRODDEN_API_KEY}\r\n` });
  assert.ok((await pasted.fill({ route: "list_products" })).ok);
  assert.ok(!inspect(pasted, { depth: 9, showHidden: true }).includes(TRODDEN_API_KEY));
  assert.throws(
    () => createHole({ key: `${TRODDEN_API_KEY}\nmore` }),
    (error) => !inspect(error).includes(TRODDEN_API_KEY),
  );
});
