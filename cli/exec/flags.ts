import type { AttachmentFlags } from "../attachments.ts";
import type { CheckFlags } from "../commands/task-judging.ts";
import type { ReferenceFlags } from "../references.ts";
import type { SettingsFlags } from "../settings-flags.ts";
import type { AttemptFlags } from "./attempts.ts";
import type { CodexFlags } from "./codex-flags.ts";
import type { RunFlags } from "./run-flags.ts";

/** Those of `exec`, which its subcommands take as well. */
export type ExecFlags = SettingsFlags &
  CodexFlags &
  RunFlags &
  CheckFlags &
  AttemptFlags &
  AttachmentFlags &
  ReferenceFlags & {
    env?: string;
    /** By `--env`, and not by SLIPWAY_ENV. */
    isEnvNamed: boolean;
    project?: string;
    group?: string;
    directory?: string;
    branch?: string;
    fromCommit?: string;
    goal?: string;
    budget?: number;
    shared?: boolean;
    mention?: string[];
  };
