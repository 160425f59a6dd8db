import { type ErrorCode, SlipwayError } from "../../protocol/errors.ts";
import { guest, type Launcher, type SandboxDescription } from "./description.ts";

const KEPT_CHARACTERS = 16_000;

export type Job = Omit<SandboxDescription, "command"> & {
  /** A script in runner/guest, and its arguments. */
  script: [name: string, ...args: string[]];
  signal?: AbortSignal;
  onOutput?(text: string): void;
};

/** The outputs are their last few pages. */
export type JobResult = { status: number; stdout: string; stderr: string };

/** Runs a script to its end in a sandbox of its own. Throws the signal's reason if that ends it. */
export async function runJob(
  launcher: Launcher,
  { script: [name, ...args], signal, onOutput, ...description }: Job,
): Promise<JobResult> {
  signal?.throwIfAborted();
  // The script starts when standard input ends, which is once the doors are open. With a socket for its input, Bash
  // takes itself for a remote shell, and would read the tenant's .bashrc.
  const command = [
    "/bin/bash",
    "--norc",
    "-c",
    'read -r; exec /bin/bash "$@"',
    "job",
    `${guest.scripts}/${name}`,
    ...args,
  ];
  const sandbox = launcher.launch({ ...description, command });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    sandbox[stream].setEncoding("utf8").on("data", (text: string) => {
      output[stream] = (output[stream] + text).slice(-KEPT_CHARACTERS);
      onOutput?.(text);
    });
  }
  signal?.addEventListener("abort", sandbox.kill);
  try {
    await sandbox.ready;
    sandbox.stdin.end();
  } catch (error) {
    sandbox.kill();
    await sandbox.exited;
    signal?.throwIfAborted();
    throw output.stderr && !(error instanceof SlipwayError) ? new Error(output.stderr.trim()) : error;
  }
  const status = await sandbox.exited;
  signal?.removeEventListener("abort", sandbox.kill);
  signal?.throwIfAborted();
  return { status, ...output };
}

/** Runs a job of Slipway's own, which should never fail, and gives its standard output. */
export async function expectJob(launcher: Launcher, job: Job, code: ErrorCode, purpose: string): Promise<string> {
  const { status, stdout, stderr } = await runJob(launcher, job);
  if (status === 0) return stdout;
  const cause = stderr.trim().slice(-1000) || `exit status ${status}`;
  throw new SlipwayError(
    code,
    `Slipway could not ${purpose}: ${cause}`,
    "Try again. If it persists, run `npx slipway doctor` on the runner.",
  );
}
