/** Signing requests, in place of showing a key. */

import { createHash, createPrivateKey, createPublicKey, type KeyObject, randomUUID, sign } from "node:crypto";
import { HoleError } from "./errors.js";

/** An Ed25519 key, which may be kept elsewhere. */
export interface Signer {
  /** In hex, as `trodden keys enrol` takes it. */
  publicKey: string;
  sign(message: Uint8Array): Uint8Array | Promise<Uint8Array>;
}

/** Makes a signer from a private key in PEM, such as `openssl genpkey -algorithm ed25519` writes. */
export function createWallet(pem: string): Signer {
  const key = readKey(pem);
  if (key?.asymmetricKeyType !== "ed25519") {
    const message = "A wallet is an Ed25519 private key in PEM, without a passphrase.";
    throw new HoleError({ code: "bad_input", message });
  }
  const { x = "" } = createPublicKey(key).export({ format: "jwk" });
  return { publicKey: Buffer.from(x, "base64url").toString("hex"), sign: (message) => sign(null, message, key) };
}

/** Makes an `Authorization` header that fits this one request, once. */
export async function walletProof(signer: Signer, method: string, url: URL, body: string): Promise<string> {
  const proof = [Math.floor(Date.now() / 1000), randomUUID(), createHash("sha256").update(body).digest("hex")];
  const idempotencyHeader = ""; // The key travels in the body.
  const lines = ["trodden request", method, url.host, url.pathname + url.search, idempotencyHeader, ...proof];
  const signature = Buffer.from(await signer.sign(Buffer.from(lines.join("\n")))).toString("hex");
  return `Wallet ${[signer.publicKey.toLowerCase(), ...proof, signature].join(".")}`;
}

function readKey(pem: string): KeyObject | undefined {
  try {
    return createPrivateKey(pem);
  } catch {
    return undefined;
  }
}
