import { expect, test } from "vitest";
import { cureFor } from "./cures.ts";

const refused = {
  platform: "linux",
  complaint: "unshare: Operation not permitted",
  inContainer: false,
  privileged: false,
  sysctl: () => undefined,
};
const only = (setting, value) => (name) => (name === setting ? value : undefined);

test.each([
  [
    "Ubuntu's AppArmor rule",
    { sysctl: only("kernel.apparmor_restrict_unprivileged_userns", "1") },
    "apparmor_restrict_unprivileged_userns = 0",
  ],
  ["user namespaces turned off", { sysctl: only("user.max_user_namespaces", "0") }, "max_user_namespaces = 15000"],
  ["a default container", { inContainer: true, privileged: true }, "docker run --privileged"],
  ["macOS", { platform: "darwin" }, "docker compose"],
  ["containers without root", { complaint: "The container launcher needs root, to map users." }, "sudo"],
  ["no runc", { complaint: "The container runtime runc is not installed.", privileged: true }, "apt-get install runc"],
  ["no controllers", { complaint: "The runner cannot set limits in its cgroup: EBUSY" }, "Delegate=yes"],
  ["Windows", { platform: "win32" }, "wsl --install"],
  ["no util-linux", { complaint: "spawn unshare ENOENT", inContainer: true }, "apt-get install util-linux"],
])("the cure for %s is a command to run", (_system, symptoms, command) => {
  expect(cureFor({ ...refused, ...symptoms })).toContain(command);
});
