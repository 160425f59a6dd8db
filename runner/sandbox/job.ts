import { type ErrorCode, SlipwayError } from "../../protocol/errors.ts";
import { guest, type Sandbox, type SandboxDescription } from "./description.ts";

const KEPT_CHARACTERS = 16_000;

export type Job = Omit<SandboxDescription, "command"> & {
  /** A script in runner/guest, and its arguments. */
  script: [name: string, ...args: string[]];
  /** Its standard input, which unlike an argument or a variable no process list shows. */
  input?: string;
  signal?: AbortSignal;
  onOutput?(text: string, stream: "stdout" | "stderr"): void;
};

/** The launcher, or a network that the job is to join. */
export type JobPlace = { launch(description: SandboxDescription): Sandbox | Promise<Sandbox> };

/** The outputs are their last few pages. */
export type JobResult = { status: number; stdout: string; stderr: string };

/** Runs a script to its end in a sandbox of its own. Throws the signal's reason if that ends it. */
export async function runJob(
  place: JobPlace,
  { script: [name, ...args], input = "", signal, onOutput, ...description }: Job,
): Promise<JobResult> {
  signal?.throwIfAborted();
  // The script starts after a first line of input, which comes once the doors are open. With a socket for its input, Bash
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
  const sandbox = await place.launch({ ...description, command });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    sandbox[stream].setEncoding("utf8").on("data", (text: string) => {
      output[stream] = (output[stream] + text).slice(-KEPT_CHARACTERS);
      onOutput?.(text, stream);
    });
  }
  signal?.addEventListener("abort", sandbox.kill);
  try {
    signal?.throwIfAborted();
    await sandbox.ready;
    sandbox.stdin.end(`\n${input}`);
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
export async function expectJob(place: JobPlace, job: Job, code: ErrorCode, purpose: string): Promise<string> {
  const { status, stdout, stderr } = await runJob(place, job);
  if (status === 0) return stdout;
  const cause = stderr.trim().slice(-1000) || `exit status ${status}`;
  throw new SlipwayError(
    code,
    `Slipway could not ${purpose}: ${cause}`,
    "Try again. If it persists, run `npx slipway doctor` on the runner.",
  );
}
