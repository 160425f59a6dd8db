import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { codexConfiguration } from "../codex/configuration.ts";
import { codexDirectory, packageRoot } from "../paths.ts";
import { guest, SANDBOX_USER } from "./description.ts";
import { findToolchains, isWithin } from "./toolchains.ts";

export const HOST_NAME = "slipway";

/** The parts of the host's /etc that programs need. A list of what to hide could never be complete. */
const PUBLIC_ETC = [
  "{alternatives,fonts,terminfo,perl,R,localtime,timezone,os-release,debian_version,mime.types,magic,protocols,services}",
  "{ld.so.cache,ld.so.conf,ld.so.conf.d,locale.alias,inputrc,shells,java,java-*,python3*,crypto-policies,ca-certificates}",
  "{ssl/certs,ssl/cert.pem,ssl/openssl.cnf,pki/ca-trust,pki/tls/certs,pki/tls/cert.pem,pki/tls/openssl.cnf}",
  "maven/{m2.conf,logging}",
];

/** Settings that live under /usr, where registry tokens are kept too. */
const PRIVATE_USR = ["/usr/etc", "/usr/local/etc"];

const GENERATED_ETC: Record<string, string> = {
  passwd: `root:x:0:0::/root:/bin/bash\nagent:x:${SANDBOX_USER}:${SANDBOX_USER}::${guest.home}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n`,
  group: `root:x:0:\nagent:x:${SANDBOX_USER}:\nnogroup:x:65534:\n`,
  hosts: `127.0.0.1 localhost ${HOST_NAME}\n::1 localhost\n`,
  "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
  profile: "[ ! -r ~/.slipway/exports.sh ] || . ~/.slipway/exports.sh\n",
  gitconfig: `[safe]\n\tdirectory = *\n[user]\n\tname = Slipway\n\temail = agent@slipway.invalid\n[include]\n\tpath = ${guest.given}/gitconfig\n\tpath = ${guest.given}/git-remotes\n`,
};

/** The bwrap arguments and the variables that all embedded sandboxes have in common. */
export type HostView = { mountArguments: string[]; variables: Record<string, string> };

/** Writes the sandboxes' shared files into `directory`, and works out what they see of the host. */
export function prepareHostView(directory: string, hiddenPaths: string[], caBundle: string): HostView {
  const write = (name: string, content: string | Buffer): string => {
    const file = path.join(directory, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  };
  const show = (source: string, target = source): string[] => [
    "--dir",
    path.dirname(target),
    "--ro-bind",
    source,
    target,
  ];

  // Copied, because the checkout's own modes may keep the sandbox's user out.
  const scripts = path.join(packageRoot, "runner/guest");
  for (const name of fs.readdirSync(scripts)) write(`scripts/${name}`, fs.readFileSync(path.join(scripts, name)));

  const generated = Object.entries({ ...GENERATED_ETC, "codex/managed_config.toml": codexConfiguration() });
  const toolchains = findToolchains(process.env, os.homedir());
  const rootEntries = ["/bin", "/sbin", "/lib", "/lib32", "/lib64"].filter((entry) => fs.existsSync(entry));
  const publicEtc = fs.globSync(PUBLIC_ETC.map((pattern) => `/etc/${pattern}`)).filter((entry) => fs.existsSync(entry));
  const visible = ["/usr", ...toolchains.directories];
  const hidden = [...PRIVATE_USR, ...hiddenPaths, os.homedir()]
    .filter((entry) => fs.existsSync(entry))
    .map((entry) => fs.realpathSync(entry))
    .filter((entry) => visible.some((outer) => isWithin(entry, outer)));

  return {
    mountArguments: [
      ...visible.flatMap((entry) => show(entry)),
      ...rootEntries.flatMap((entry) =>
        fs.lstatSync(entry).isSymbolicLink() ? ["--symlink", fs.readlinkSync(entry), entry] : show(entry),
      ),
      ...publicEtc.flatMap((entry) => show(entry)),
      ...generated.flatMap(([name, content]) => show(write(`etc/${name}`, content), `/etc/${name}`)),
      ...hidden.flatMap((entry) => ["--tmpfs", entry, "--remount-ro", entry]),
      ...show(path.join(directory, "scripts"), guest.scripts),
      ...show(write("ca.pem", caBundle), guest.caBundle),
      ...show(codexDirectory(), guest.codex),
      ...show(process.execPath, `${guest.node}/node`),
    ],
    variables: {
      ...toolchains.variables,
      HOME: guest.home,
      USER: "agent",
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      PATH: [
        ...new Set([...toolchains.path, "/usr/local/bin", "/usr/bin", "/bin", `${guest.codex}/codex-path`, guest.node]),
      ].join(":"),
    },
  };
}
