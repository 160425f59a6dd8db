/** What is known about a system on which a sandbox failed. */
export type Symptoms = {
  platform: NodeJS.Platform;
  complaint: string;
  inContainer: boolean;
  privileged: boolean;
  /** The value of a kernel setting, if it exists. */
  sysctl(name: string): string | undefined;
};

const IN_CONTAINERS =
  "Sandboxes need Linux. With Docker Desktop, run Slipway in containers, from this folder:\n  docker compose --file runner/deploy/compose.yaml up --build";

const persistently = (setting: string): string =>
  `  echo '${setting}' | sudo tee /etc/sysctl.d/60-slipway.conf && sudo sysctl --system`;

export function cureFor({ platform, complaint, inContainer, privileged, sysctl }: Symptoms): string {
  if (platform === "win32") return `${IN_CONTAINERS}\nOr run \`wsl --install\`, and start Slipway inside WSL 2.`;
  if (platform !== "linux") return IN_CONTAINERS;
  if (/spawn mkfs\.ext4 ENOENT/.test(complaint))
    return "Install e2fsprogs, which makes the tasks' volumes:\n  sudo apt-get install e2fsprogs";
  if (/loop device/.test(complaint) && !inContainer) return "Volumes need loop devices. Run:\n  sudo modprobe loop";
  if (/cannot set limits in its cgroup/.test(complaint) && !inContainer) {
    return "Give the runner a cgroup of its own. In a systemd unit set Delegate=yes; by hand, start it with:\n  sudo systemd-run --scope --property Delegate=yes ...";
  }
  if (/spawn \w+ ENOENT|setpriv: No such file/.test(complaint)) {
    return "Install util-linux, which has unshare, nsenter and setpriv:\n  sudo apt-get install util-linux";
  }
  if (/container launcher needs root/.test(complaint))
    return "Start the runner with sudo, or in its container with --privileged.";
  if (/container runtime .* is not installed/.test(complaint))
    return "Install runc 1.1 or later:\n  sudo apt-get install runc";
  if (/git: (command )?not found/.test(complaint))
    return "Install Git for the whole system:\n  sudo apt-get install git";
  if (/Cannot find module '@openai/.test(complaint))
    return "Codex is not installed for this machine. Run:\n  npm ci --include=optional";
  if (privileged && /\/slipway\/.*Permission denied/.test(complaint)) {
    return "Sandboxes run as another user, who cannot read Codex. In the checkout, run:\n  chmod -R a+rX node_modules";
  }
  if (inContainer) {
    return "This container may not create namespaces or mount /proc. Start it again with:\n  docker run --privileged ...";
  }
  if (!privileged && sysctl("kernel.apparmor_restrict_unprivileged_userns") === "1") {
    return `AppArmor keeps ordinary users from using user namespaces. Allow it with:\n${persistently("kernel.apparmor_restrict_unprivileged_userns = 0")}`;
  }
  if (!privileged && sysctl("kernel.unprivileged_userns_clone") === "0") {
    return `User namespaces are turned off for ordinary users. Turn them on with:\n${persistently("kernel.unprivileged_userns_clone = 1")}`;
  }
  if (!privileged && sysctl("user.max_user_namespaces") === "0") {
    return `User namespaces are turned off. Turn them on with:\n${persistently("user.max_user_namespaces = 15000")}`;
  }
  return "Slipway needs to create user, mount, process and network namespaces. Check that `unshare --user --map-root-user --mount --pid --fork --mount-proc --net true` works, or start Slipway as root.";
}
