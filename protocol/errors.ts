/** Every error code, with the HTTP status that carries it. */
export const errorStatus = {
  invalid_request: 400,
  unauthenticated: 401,
  link_invalid: 401,
  sign_in_failed: 401,
  forbidden: 403,
  sign_up_closed: 403,
  address_refused: 403,
  not_found: 404,
  invitation_invalid: 404,
  identity_taken: 409,
  quota_reached: 409,
  name_taken: 409,
  idempotency_conflict: 409,
  not_published: 409,
  not_publishable: 409,
  turn_running: 409,
  lease_lost: 409,
  wrong_state: 409,
  archived: 409,
  request_closed: 409,
  model_missing: 409,
  file_conflict: 409,
  edit_conflict: 409,
  merge_conflict: 409,
  confirmation_needed: 409,
  version_mismatch: 409,
  too_large: 413,
  branch_unknown: 422,
  setup_failed: 422,
  secret_leaked: 422,
  file_refused: 422,
  push_refused: 422,
  forge_refused: 422,
  linear_refused: 422,
  image_refused: 422,
  tool_unavailable: 422,
  limit_reached: 422,
  model_key_rejected: 422,
  model_refused: 422,
  answer_invalid: 422,
  check_failed: 422,
  budget_spent: 422,
  stopped: 422,
  timed_out: 422,
  line_full: 429,
  rate_limited: 429,
  too_many_requests: 429,
  internal: 500,
  start_failed: 500,
  sandbox_failed: 500,
  codex_failed: 500,
  codex_ended: 500,
  checkpoint_failed: 500,
  disk_full: 500,
  layer_corrupt: 500,
  repository_unreachable: 502,
  forge_unreachable: 502,
  linear_unreachable: 502,
  call_dropped: 502,
  model_unreachable: 502,
  registry_unreachable: 502,
  edge_unreachable: 502,
  push_failed: 502,
  preview_unreachable: 502,
  server_unreachable: 502,
  provider_unreachable: 502,
  misconfigured: 503,
  not_ready: 503,
  runner_unavailable: 503,
  runner_lost: 503,
  runner_drained: 503,
} as const;

export type ErrorCode = keyof typeof errorStatus;

/** The one error shape: a stable code, a sentence that names the cause, and what to do next. */
export type Problem = { code: ErrorCode; message: string; hint: string };

export class SlipwayError extends Error {
  readonly code: ErrorCode;
  readonly hint: string;

  constructor(code: ErrorCode, message: string, hint: string) {
    super(message);
    this.name = "SlipwayError";
    this.code = code;
    this.hint = hint;
  }

  static from({ code, message, hint }: Problem): SlipwayError {
    return new SlipwayError(code, message, hint);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function problemOf(error: unknown): Problem {
  if (error instanceof SlipwayError) return { code: error.code, message: error.message, hint: error.hint };
  return { code: "internal", message: messageOf(error), hint: "Try again. If it persists, read the operator's log." };
}
