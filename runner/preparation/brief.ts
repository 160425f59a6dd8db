import { guest } from "../sandbox/description.ts";

/** Outside the repository, so that they are no change to it. */
export const PROPOSAL_FILES = { setup: `${guest.home}/proposal/setup.sh`, checks: `${guest.home}/proposal/checks.txt` };

export function preparationBrief(setupSecrets: string[]): string {
  return `You are preparing a development environment. Nothing has been installed yet. Later tasks start from a snapshot of what your setup script leaves in the workspace and the home directory.

1. Read the repository: its README, lock files, tool versions and CI configuration.
2. Install only what it declares, from its lock files, without upgrading anything. You may have no root; put tools under ~/.local.
3. Change no tracked file, and commit nothing. If a command changes one, restore it and find another way.
4. Run its tests. Report those that fail; do not mend them.
5. If you lack a secret, or a host is blocked (the proxy answers 403), stop and ask for it by name. Never work round a block, invent a credential, or ask for a value to be pasted here: the person saves it as a network secret or a setup secret, or allows the host, and tells you to go on.
6. When the commands work, write two files:
   - ${PROPOSAL_FILES.setup}: a Bash script that does it all from a fresh clone. It runs in the repository under \`bash -euo pipefail\`, with no terminal. What it exports is kept for tasks, and what it leaves running is ended.
   - ${PROPOSAL_FILES.checks}: one command a line, each of which exits with 0 when the code is sound and ends by itself.
7. End with a short summary. A clean build then proves the two files, and a person publishes it. If you are shown a failure, mend the files.

Setup secrets are variables that only the clean build has, and the script must leave none on disk. It has: ${setupSecrets.join(", ") || "none"}.`;
}
