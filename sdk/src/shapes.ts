/** What callers give, and what they get back. */

import type { Signer } from "./wallet.js";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export interface Connection {
  /** The daemon's. By default `TRODDEN_URL`, or else `http://127.0.0.1:6969`. */
  baseUrl?: string;
  /** By default `TRODDEN_API_KEY`. */
  key?: string;
  /** Signs each request, in place of a key. */
  wallet?: Signer;
}

export interface Waiting {
  /** Ends the wait. The run goes on. */
  signal?: AbortSignal;
}

interface Task {
  /** What is wanted, in words. */
  intent: string;
  /** A page of the site. */
  url?: string;
  route?: never;
}

interface Call {
  /** An id, or `site/name`. */
  route: string;
  /** Approves its write beforehand. */
  approve?: boolean;
  intent?: never;
}

interface Options extends Waiting {
  inputs?: Record<string, Json>;
  /** Which of the site's accounts. */
  account?: string;
  /** Conditions such as `total>100`. With this, `sort`, `limit` or `count`, the whole list is meant. */
  where?: string[];
  /** Fields. `-` before one makes it descending. */
  sort?: string[];
  limit?: number;
  /** Makes `data` `{ value: N }`. */
  count?: boolean;
  select?: string[];
  allPages?: boolean;
  /** How many seconds old a kept answer may be. */
  maxAge?: number;
  /** False keeps a task from opening one. */
  browser?: boolean;
  /** The same key gives the same run, so that a repeated order does not write twice. */
  idempotencyKey?: string;
}

export type Order = (Task | Call) & Options;

export interface Filled<Item = Json> {
  ok: true;
  runId: string;
  /** The rows of the answer's main list. An answer without a list is the only item. */
  items: Item[];
  /** The whole answer. */
  data: Record<string, Json>;
  /** Whether `items` is the whole list. Undefined where nothing shows it. */
  complete: boolean | undefined;
  /** The capability that answered, if a learned one did. */
  source: string | undefined;
  warnings: string[];
  run: Run;
}

/** A run that waits, for up to a day, for an input, a choice, an approval or a login. */
export interface Paused {
  ok: false;
  runId: string;
  /** By the name to answer under. */
  questions: Record<string, Question>;
  run: Run;
}

export type Outcome<Item = Json> = Filled<Item> | Paused;

export interface Question {
  id: string;
  revision: number;
  kind: "data" | "choice" | "authentication" | "approval";
  affectedAction: string;
  reason: string;
  state: "open" | "answered" | "declined" | "superseded" | "expired";
  schema: Record<string, Json>;
  options?: { label: string; value: Json }[];
  /** The write that is to be approved, with its secrets masked. */
  request?: { method: string; url: string; headers: Record<string, string>; body: string };
}

/** A run as the daemon tells it. `/openapi.json` has its other fields. */
export interface Run {
  runId: string;
  status: "working" | "input_required" | "succeeded" | "failed" | "outcome_unknown" | "cancelled" | "expired";
  stateRevision: number;
  result: Record<string, Json> | null;
  error: Fault | null;
  /** The answer was compared with the recorded successes, and is like them. */
  verified: boolean;
  requirements: Question[];
  capabilityId?: string;
  itemsAt?: string[];
  complete?: boolean;
  truncated?: boolean;
  warnings?: string[];
}

export interface Fault {
  code: string;
  message: string;
}
