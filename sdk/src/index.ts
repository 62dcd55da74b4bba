export { HoleError, OutcomeUnknown, Refused, RunFailed, Unreachable } from "./errors.js";
export { createHole, type Hole } from "./hole.js";
export type { Connection, Filled, Json, Order, Outcome, Paused, Question, Run, Waiting } from "./shapes.js";
export { createWallet, type Signer } from "./wallet.js";
