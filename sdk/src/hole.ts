/** Starting runs, waiting for them, and answering their questions. */

import { Daemon } from "./daemon.js";
import { HoleError, OutcomeUnknown, RunFailed } from "./errors.js";
import type { Connection, Filled, Json, Order, Outcome, Paused, Run, Waiting } from "./shapes.js";

/** The API's usual bound suits an agent's context. A program wants all of the data. */
const MOST_CHARACTERS = 16_000_000;
const POLL_SECONDS = 30;

/** Makes a client of a trodden daemon. Nothing is sent yet. */
export function createHole(connection: Connection = {}): Hole {
  return new Hole(connection);
}

export class Hole {
  readonly #daemon: Daemon;

  constructor(connection: Connection) {
    this.#daemon = new Daemon(connection);
  }

  /** Runs a task in words, or a route. Resolves once there is data or a question, and otherwise rejects. */
  async fill<Item = Json>(order: Order): Promise<Outcome<Item>> {
    return this.#settle(await this.#daemon.ask("", bodyOf(order), order.signal), order);
  }

  /** Yields each row of the whole list. Throws before the first if the list is not whole, or the run has a question. */
  async *stream<Item = Json>(order: Order & { count?: never }): AsyncGenerator<Item> {
    const started = await this.#daemon.ask("", { ...bodyOf(order), format: "json" }, order.signal);
    const outcome = await this.#settle<Item>(started, order);
    if (!outcome.ok) {
      const reasons = Object.values(outcome.questions).map((question) => question.reason);
      throw new RunFailed({ code: "input_required", message: reasons.join(" ") }, outcome.run);
    }
    if (outcome.complete === false) {
      const message = "The list is too long for one answer. Narrow it with `where` or `select`.";
      throw new RunFailed({ code: "incomplete", message }, outcome.run);
    }
    yield* outcome.items;
  }

  /** Answers questions by name: `{ order_id: 5003 }`, or `{ approval: true }` for a write. */
  async answer<Item = Json>(
    paused: Paused,
    values: Record<string, Json>,
    waiting: Waiting = {},
  ): Promise<Outcome<Item>> {
    const responses = Object.entries(values).map(([name, value]) => {
      const question = Object.hasOwn(paused.questions, name) && paused.questions[name];
      if (!question) {
        const message = `The run asks for ${Object.keys(paused.questions).join(", ")}, and not for ${name}.`;
        throw new HoleError({ code: "invalid_answer", message });
      }
      const { id, revision } = question;
      return { requirement_id: id, expected_revision: revision, action: "accept", values: { [name]: value } };
    });
    const body = { expected_state_revision: paused.run.stateRevision, responses };
    return this.#settle(await this.#daemon.ask(`${pathOf(paused.runId)}/responses`, body, waiting.signal), waiting);
  }

  /** Takes up a run that was started earlier, perhaps by another process. */
  async resume<Item = Json>(runId: string, waiting: Waiting = {}): Promise<Outcome<Item>> {
    return this.#settle(await this.#daemon.ask(pathOf(runId), undefined, waiting.signal), waiting);
  }

  /** Cancels a run. A write that is on its way cannot be called back, so look at the `status`. */
  cancel(runId: string): Promise<Run> {
    return this.#daemon.ask(`${pathOf(runId)}/cancel`, {});
  }

  async #settle<Item>(run: Run, { signal }: Waiting): Promise<Outcome<Item>> {
    while (run.status === "working") {
      run = await this.#daemon.ask(`${pathOf(run.runId)}?wait=${POLL_SECONDS}`, undefined, signal);
    }
    if (run.status === "succeeded") return filled(run);
    if (run.status === "input_required") return paused(run);
    const fault = run.error ?? { code: run.status, message: `The run is ${run.status}.` };
    throw run.status === "outcome_unknown" ? new OutcomeUnknown(fault, run) : new RunFailed(fault, run);
  }
}

/** An option that is not known is passed on, so that the daemon refuses a misspelt one. */
function bodyOf(order: Order): object {
  const { intent, url, route, inputs, signal: _, ...others } = { url: undefined, ...order };
  return { task: intent, targetUrl: url, capability: route, input: inputs, maxCharacters: MOST_CHARACTERS, ...others };
}

function pathOf(runId: string): string {
  return `/${encodeURIComponent(runId)}`;
}

function filled<Item>(run: Run): Filled<Item> {
  const data = run.result ?? {};
  const list = run.itemsAt?.reduce<unknown>((value, key) => (value as Record<string, unknown> | null)?.[key], data);
  return {
    ok: true,
    runId: run.runId,
    items: (Array.isArray(list) ? list : run.result ? [data] : []) as Item[],
    data,
    complete: run.truncated ? false : run.complete,
    source: run.capabilityId,
    warnings: run.warnings ?? [],
    run,
  };
}

function paused(run: Run): Paused {
  const open = run.requirements.filter((question) => question.state === "open");
  const questions = Object.fromEntries(open.map((question) => [question.affectedAction, question]));
  return { ok: false, runId: run.runId, questions, run };
}
