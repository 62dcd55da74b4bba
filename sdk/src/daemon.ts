/** Speaking HTTP to the daemon. */

import { HoleError, Refused, Unreachable } from "./errors.js";
import { parseExactly } from "./json.js";
import type { Connection, Fault, Run } from "./shapes.js";
import { type Signer, walletProof } from "./wallet.js";

const USUAL_URL = "http://127.0.0.1:6969";

export class Daemon {
  readonly #runs: string;
  readonly #credential: string | Signer;

  constructor({ baseUrl, key, wallet }: Connection) {
    this.#runs = `${readUrl(baseUrl ?? (process.env.TRODDEN_URL || USUAL_URL))}/api/v1/runs`;
    this.#credential = wallet ?? readKey(key ?? process.env.TRODDEN_API_KEY ?? "");
  }

  /** Asks a route under `/runs`, each of which answers with a run. With a body it is a POST. */
  async ask(path: string, body: object | undefined, signal?: AbortSignal): Promise<Run> {
    const url = new URL(this.#runs + path);
    const [method, text] = body ? ["POST", JSON.stringify(body)] : ["GET", undefined];
    const authorization =
      typeof this.#credential === "string"
        ? `Bearer ${this.#credential}`
        : await walletProof(this.#credential, method, url, text ?? "");
    const headers = { authorization, "content-type": "application/json" };
    const [response, answer] = await fetch(url, { method, headers, body: text, signal, redirect: "manual" })
      .then(async (response) => [response, await response.text()] as const)
      .catch((cause) => {
        throw signal?.aborted ? signal.reason : new Unreachable(url.origin, cause);
      });
    return readRun(response, answer);
  }
}

function readRun(response: Response, text: string): Run {
  const answer = readObject(text);
  if (response.ok && answer?.runId) return answer as Run;
  const message = `That HTTP ${response.status} is not a daemon's. Check the URL.`;
  throw new Refused(answer?.error?.code ? answer.error : { code: "unexpected_answer", message }, response);
}

function readObject(text: string): { runId?: string; error?: Fault | null } | null {
  try {
    return parseExactly(text) as object | null;
  } catch {
    return null;
  }
}

function readUrl(text: string): string {
  if (!(/^\s*https?:\/\//i.test(text) && URL.canParse(text))) {
    throw new HoleError({ code: "bad_input", message: `The daemon's URL must be like ${USUAL_URL}.` });
  }
  const { origin, pathname } = new URL(text);
  return origin + pathname.replace(/(\/api\/v1)?\/*$/, "");
}

/** `fetch` would refuse a bad header too, but with the key in its message. */
function readKey(text: string): string {
  if (!/^\s*[!-~]+\s*$/.test(text)) {
    const message = "Give a `key` or a `wallet`, or set TRODDEN_API_KEY. `trodden keys create` makes a key.";
    throw new HoleError({ code: "bad_input", message });
  }
  return text.trim();
}
