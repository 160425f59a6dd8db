import { expect, test } from "vitest";
import { nameOfImage, parseImage } from "./images.ts";

const HUB = "https://registry-1.docker.io";
const DIGEST = `sha256:${"ab".repeat(32)}`;

test.each([
  ["debian", HUB, "library/debian", "latest"],
  ["node:24.1-slim", HUB, "library/node", "24.1-slim"],
  ["postgres:16", HUB, "library/postgres", "16"],
  ["owner/tools", HUB, "owner/tools", "latest"],
  ["docker.io/debian:12", HUB, "library/debian", "12"],
  ["index.docker.io/library/debian", HUB, "library/debian", "latest"],
  ["ghcr.io/owner/a__b/c--d.e:V1", "https://ghcr.io", "owner/a__b/c--d.e", "V1"],
  ["Registry.Example.test:443/app", "https://registry.example.test", "app", "latest"],
  ["localhost/app", "https://localhost", "app", "latest"],
  ["registry:5000/app:1", "https://registry:5000", "app", "1"],
  ["[::1]:5000/app", "https://[::1]:5000", "app", "latest"],
  ["http://127.0.0.1:5000/app", "http://127.0.0.1:5000", "app", "latest"],
  [`debian@${DIGEST}`, HUB, "library/debian", DIGEST],
  [`debian:12@${DIGEST}`, HUB, "library/debian", DIGEST],
])("%s is read as Docker reads it, and its full name reads the same", (text, registry, repository, version) => {
  expect(parseImage(text)).toEqual({ registry, repository, version });
  expect(parseImage(nameOfImage({ registry, repository, version }))).toEqual({ registry, repository, version });
});

test.each([
  "",
  "Debian",
  "debian:",
  "debian:-1",
  `debian:${"x".repeat(129)}`,
  "debian:12 ",
  "debian\n",
  "debian@sha256:abc",
  "owner//tools",
  "example.test/../other",
  "example.test/app?tag=1",
  "example.test:70000/app",
  "user:secret@example.test/app",
  "ftp://example.test/app",
  "https://debian",
])("%j is not an image's name", (text) => {
  expect(parseImage(text)).toBeUndefined();
});

test("a full name shows which registry a short one means", () => {
  expect(nameOfImage(parseImage("debian"))).toBe("docker.io/library/debian:latest");
});
