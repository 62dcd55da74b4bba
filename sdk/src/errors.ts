import type { Fault, Run } from "./shapes.js";

/** What all of the SDK's errors are. `code` is for programs, and is the daemon's where it gave one. */
export class HoleError extends Error {
  readonly code: string;

  constructor({ code, message }: Fault, options?: ErrorOptions) {
    super(message, options);
    this.name = new.target.name;
    this.code = code;
  }
}

/** No answer came. The run may have started all the same: an order with an `idempotencyKey` is safe to repeat. */
export class Unreachable extends HoleError {
  constructor(origin: string, cause: unknown) {
    const message = `No daemon answered at ${origin}. Check its URL, or run \`trodden serve\`.`;
    super({ code: "unreachable", message }, { cause });
  }
}

/** The daemon answered with an HTTP error. */
export class Refused extends HoleError {
  readonly status: number;
  /** Seconds to wait, after too many requests. */
  readonly retryAfter: number | undefined;

  constructor(fault: Fault, response: Response) {
    super(fault);
    this.status = response.status;
    this.retryAfter = Number(response.headers.get("retry-after")) || undefined;
  }
}

/** The run failed, was cancelled or expired. `run.result` has what the site said, or the part of a list that came. */
export class RunFailed extends HoleError {
  constructor(
    fault: Fault,
    readonly run: Run,
  ) {
    super(fault);
  }
}

/** A write was sent, and may have been made. This is no `RunFailed`, so that code which retries those leaves it alone. */
export class OutcomeUnknown extends HoleError {
  constructor(
    fault: Fault,
    readonly run: Run,
  ) {
    super(fault);
  }
}
