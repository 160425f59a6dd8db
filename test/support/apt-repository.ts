import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { type Files, scratchDirectory } from "./scratch.ts";

export type AptRepository = { host: string; source: string; close(): void };

/** Serves one unsigned Debian package, whose files are all executable. `source` is its line for sources.list. */
export async function startAptRepository(name: string, files: Files): Promise<AptRepository> {
  const control = `Package: ${name}\nVersion: 1\nArchitecture: all\nMaintainer: Test <test@example.test>\nDescription: A test\n`;
  const content = scratchDirectory({ ...files, "DEBIAN/control": control });
  for (const file of ["", ...Object.keys(files)]) fs.chmodSync(path.join(content, file), 0o755);
  const archive = path.join(scratchDirectory(), "package.deb");
  execFileSync("dpkg-deb", ["--root-owner-group", "--build", content, archive]);
  const bytes = fs.readFileSync(archive);
  const index = `${control}Filename: package.deb\nSize: ${bytes.length}\nSHA256: ${hash("sha256", bytes)}\n`;
  const served = { "package.deb": bytes, Packages: index };

  const server = http.createServer((request, response) => {
    const body = served[path.basename(request.url ?? "")];
    response.statusCode = body ? 200 : 404;
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.2"), "listening");
  const host = `127.0.0.2:${server.address().port}`;
  return { host, source: `deb [trusted=yes] http://${host}/ ./`, close: () => server.close().closeAllConnections() };
}
