import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { type Files, scratchDirectory } from "./scratch.ts";
import { startWebHost, type WebHost } from "./web-host.ts";

export type NpmRegistry = WebHost & {
  /** A project that depends on every package. */
  project: Files;
};

/** Serves made-up packages over HTTPS. Each exports its own number, and has `files` files. */
export async function startNpmRegistry(packages: number, files: number): Promise<NpmRegistry> {
  const tarballs = new Map<string, Buffer>();
  const server = await startWebHost(2, ({ url }, response) => {
    const tarball = tarballs.get(url.slice(1, -".tgz".length));
    response.writeHead(tarball ? 200 : 404, { "cache-control": "max-age=31536000" }).end(tarball);
  });
  for (let number = 0; number < packages; number++) {
    const name = `part-${number}`;
    const modules = Array.from({ length: files - 2 }, (_, index) => [
      `package/lib/${index}.js`,
      `exports.id = "${hash("sha512", `${name} ${index}`)}";\n`.repeat(10),
    ]);
    const directory = scratchDirectory({
      "package/package.json": JSON.stringify({ name, version: "1.0.0" }),
      "package/index.js": `module.exports = ${number};\n`,
      ...Object.fromEntries(modules),
    });
    tarballs.set(name, execFileSync("tar", ["-czC", directory, "package"]));
  }
  const dependencies = Object.fromEntries([...tarballs.keys()].map((name) => [name, "1.0.0"]));
  const locked = [...tarballs].map(([name, tarball]) => [
    `node_modules/${name}`,
    {
      version: "1.0.0",
      resolved: `${server.url}/${name}.tgz`,
      integrity: `sha512-${hash("sha512", tarball, "base64")}`,
    },
  ]);
  const project = {
    "package.json": JSON.stringify({ dependencies }),
    "package-lock.json": JSON.stringify({
      lockfileVersion: 3,
      packages: { "": { dependencies }, ...Object.fromEntries(locked) },
    }),
    ".npmrc": `registry=${server.url}\naudit=false\nfund=false\nupdate-notifier=false\n//${server.host}/:_authToken=\${NPM_TOKEN}\n`,
    ".gitignore": "node_modules\n",
  };
  return { ...server, project };
}
