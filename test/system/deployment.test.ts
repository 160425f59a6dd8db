import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { seconds } from "../../cli/flags.ts";
import {
  COMPOSE_FILE,
  compose,
  composeProject,
  kubernetesObjects,
  kustomization,
  launchTool,
} from "../support/deployment.ts";
import { outputOf } from "../support/podman.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { scratchDirectory, scratchFile } from "../support/scratch.ts";

/** How long `runner start` goes on saving once its drain time is over. */
const SAVING_SECONDS = 5 * 60;

const secondsIn = (time) => time.match(/\d+[hms]/g).reduce((sum, part) => sum + seconds(86_400, 0)(part), 0);

describe("the Compose file", () => {
  test("needs no settings and no path of the host, and publishes only the edge, on loopback", async () => {
    const { edge, runner } = (await composeProject()).services;
    expect([...edge.volumes, ...runner.volumes].map(({ type }) => type)).toEqual(Array(4).fill("volume"));
    expect([edge.ports, runner.ports]).toMatchObject([[{ host_ip: "127.0.0.1", published: "7547" }], undefined]);
    expect(edge.build).toEqual(runner.build);
  });

  test("stops the runner before the edge, and waits out its drain", async () => {
    const { runner } = (await composeProject()).services;
    expect(Object.keys(runner.depends_on)).toEqual(["edge"]);
    expect(secondsIn(runner.stop_grace_period)).toBeGreaterThan(
      secondsIn(runner.environment.SLIPWAY_DRAIN_TIME) + SAVING_SECONDS,
    );
  });

  test("moves the sign-in link with the port, and keeps the model key from the runner", async () => {
    const { edge, runner } = (await composeProject({ SLIPWAY_PORT: "8000", OPENAI_API_KEY: "sk-scripted" })).services;
    expect(edge.ports).toMatchObject([{ published: "8000", target: 7547 }]);
    expect(edge.command).toContain("--public-url=http://127.0.0.1:8000");
    expect(edge.environment.OPENAI_API_KEY).toBe("sk-scripted");
    expect(JSON.stringify(runner)).not.toContain("sk-scripted");
  });

  test("would be refused with a wrong field", async () => {
    const file = scratchFile(
      "compose.yaml",
      fs.readFileSync(COMPOSE_FILE, "utf8").replace("stop_grace_period", "grace_period"),
    );
    await expect(outputOf(compose(["config"], {}, file))).rejects.toThrow(/'grace_period' not allowed/);
  });
});

describe("the Kubernetes manifests, before a real API server", () => {
  const token = crypto.randomUUID();
  const directory = scratchDirectory({
    "tokens.csv": `${token},admin,admin,system:masters\n`,
    "accounts.pem": generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
      type: "sec1",
      format: "pem",
    }),
  });
  const file = (name) => path.join(directory, name);
  const servers = [];
  let connection = [];

  const kubectl = (args, input) => outputOf(launchTool("kubectl", [...connection, ...args], {}, input));
  const apply = (folder, ...more) =>
    kubectl(["apply", "--validate=strict", "--warnings-as-errors", "--kustomize", folder, ...more]);

  async function freePorts(count) {
    const holders = Array.from({ length: count }, () => net.createServer());
    const ports = await Promise.all(holders.map(listenOnLoopback));
    await Promise.all(holders.map((holder) => once(holder.close(), "close")));
    return ports;
  }

  beforeAll(async () => {
    const [clientPort, peerPort, port] = await freePorts(3);
    const [store, peer] = [clientPort, peerPort].map((each) => `http://127.0.0.1:${each}`);
    servers.push(
      launchTool("etcd", [
        `--data-dir=${file("etcd")}`,
        ...[`--listen-client-urls=${store}`, `--advertise-client-urls=${store}`],
        ...[`--listen-peer-urls=${peer}`, `--initial-advertise-peer-urls=${peer}`, `--initial-cluster=default=${peer}`],
      ]),
      launchTool("kube-apiserver", [
        ...[`--etcd-servers=${store}`, `--cert-dir=${directory}`, `--token-auth-file=${file("tokens.csv")}`],
        ...["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", `--secure-port=${port}`],
        ...["key-file", "signing-key-file"].map((flag) => `--service-account-${flag}=${file("accounts.pem")}`),
        ...[
          "--service-account-issuer=test",
          "--endpoint-reconciler-type=none",
          "--service-cluster-ip-range=10.0.0.0/24",
        ],
        "--allow-privileged",
      ]),
    );
    await servers[1].printed(/Serving securely/);
    connection = [
      `--server=https://127.0.0.1:${port}`,
      `--certificate-authority=${file("apiserver.crt")}`,
      `--token=${token}`,
    ];
    await vi.waitFor(() => kubectl(["get", "--raw", "/readyz"]), { interval: 500, timeout: 60_000 });
    // A dry run needs the namespace to exist, and a pod the account that a controller would have made in it.
    await kubectl(["apply", "--filename", path.join(kustomization("token"), "namespace.yaml")]);
    await kubectl(["create", "serviceaccount", "default", "--namespace", "slipway"]);
  });

  afterAll(async () => {
    for (const server of servers) server.child.kill("SIGKILL");
    await Promise.all(servers.map((server) => server.outcome));
  });

  test("are accepted strictly, with no warning", async () => {
    const kinds = (await apply(kustomization("token"), "--dry-run=server")).match(/^\w+/gm);
    expect(kinds.sort()).toEqual(["configmap", "namespace", "poddisruptionbudget", "secret", "statefulset"]);
  });

  test("make a pod that is admitted, finds what it names, is covered by the budget and has time to drain", async () => {
    const { StatefulSet, Secret, ConfigMap, PodDisruptionBudget } = await kubernetesObjects(kustomization("reusable"));
    const { template, volumeClaimTemplates } = StatefulSet.spec;
    const claims = volumeClaimTemplates.map(({ metadata: { name } }) => ({
      name,
      persistentVolumeClaim: { claimName: name },
    }));
    const spec = { ...template.spec, volumes: [...template.spec.volumes, ...claims] };
    const pod = {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { ...template.metadata, name: "runner-0", namespace: "slipway" },
      spec,
    };
    expect(
      await kubectl(["create", "--dry-run=server", "--warnings-as-errors", "--filename", "-"], JSON.stringify(pod)),
    ).toContain("created");

    const [container] = spec.containers;
    expect(container.envFrom).toEqual([{ configMapRef: { name: ConfigMap.metadata.name } }]);
    expect([spec.volumes[0].secret.secretName, atob(Secret.data.token)]).toEqual([Secret.metadata.name, "reusable"]);
    expect(template.metadata.labels).toMatchObject(PodDisruptionBudget.spec.selector.matchLabels);
    const drainTime = container.env.find(({ name }) => name === "SLIPWAY_DRAIN_TIME").value;
    expect(spec.terminationGracePeriodSeconds).toBeGreaterThan(secondsIn(drainTime) + SAVING_SECONDS);
  });

  test.each([
    [
      "an unknown field",
      "readinessProbe:",
      "readyProbe:",
      /unknown field "spec.template.spec.containers\[0\].readyProbe"/,
    ],
    ["a wrong type", "replicas: 2", "replicas: two", /cannot unmarshal string .*replicas/],
    ["a wrong value", "Policy: Parallel", "Policy: Together", /podManagementPolicy: Invalid value: "Together"/],
  ])("would be refused with %s", async (_what, right, wrong, complaint) => {
    const manifest = path.join(kustomization("token"), "runners.yaml");
    fs.writeFileSync(manifest, fs.readFileSync(manifest, "utf8").replace(right, wrong));
    await expect(apply(path.dirname(manifest), "--dry-run=server")).rejects.toThrow(complaint);
  });
});
