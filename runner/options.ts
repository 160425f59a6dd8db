export type RunnerOptions = {
  /** The edge's origin. */
  url: string;
  /** Spent at the first start; later ones use the identity in the data directory. */
  enrolmentToken: string;
  dataDirectory: string;
  /** Directories that no sandbox may see, even inside a toolchain's. */
  hiddenPaths: string[];
  /** `HOST[:PORT]` rules for private addresses that may be reached. */
  allowPrivate: string[];
  /** Loopback ports that stay out of reach whatever `allowPrivate` says. */
  closedPorts?: number[];
  /** Whether a repository may be a path on this machine. */
  localRepositories: boolean;
  /** The operator's own Codex home, whose model connection they can choose to import. */
  localCodexHome?: string;
  /** How many tasks and builds may be awake at once. */
  capacity?: number;
  /** How long an idle task stays awake. */
  idleMs?: number;
};

/** The first line of the runner process's standard input. `privileged` is real root, as opposed to root in a user namespace. */
export type Invocation = { privileged: boolean } & (
  | { mode: "run"; options: RunnerOptions }
  | { mode: "probe"; dataDirectory: string }
);
