import { expect, test } from "vitest";
import { destinationOf, mayReach } from "./addresses.ts";
import { upstreamFor } from "./upstream.ts";

const site = { host: "site.example", port: 443 };

test.each(["1.1.1.1", "172.32.0.1", "100.128.0.1", "2606:4700::1111"])("%s is public", (address) => {
  expect(mayReach(site, address, { allowPrivate: [] })).toBe(true);
});

test.each([
  ...["0.0.0.0", "127.9.9.9", "10.0.0.1", "172.31.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "198.18.0.1"],
  ...["224.0.0.1", "240.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0", "fd00::1", "ff02::1", "fec0::1"],
  ...["::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "2001::1", "4000::1", "not an address"],
])("%s is refused", (address) => {
  expect(mayReach(site, address, { allowPrivate: [] })).toBe(false);
});

test.each([
  ["Site.Example.", "10.0.0.1", true],
  ["site.example:443", "10.0.0.1", true],
  ["site.example:80", "10.0.0.1", false],
  ["example", "10.0.0.1", false],
  ["10.0.0.1", "10.0.0.1", true],
  ["10.0.0.1:80", "10.0.0.1", false],
  ["10.0.0.2", "10.0.0.1", false],
  ["[FD00:0::1]:443", "fd00:0:0::1", true],
])("the operator's rule %s, for a name that resolves to %s: %s", (rule, address, allowed) => {
  expect(mayReach(site, address, { allowPrivate: [rule] })).toBe(allowed);
});

test.each(["127.0.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0"])("no rule opens a closed port at %s", (address) => {
  expect(mayReach(site, address, { allowPrivate: [site.host], closedPorts: [443] })).toBe(false);
  expect(mayReach(site, address, { allowPrivate: [site.host], closedPorts: [444] })).toBe(true);
});

test.each(["http://2130706433/", "http://0x7f.1/", "http://0177.0.0.1./"])("%s is judged as 127.0.0.1", (url) => {
  expect(destinationOf(new URL(url))).toEqual({ host: "127.0.0.1", port: 80 });
});

test.each([
  ["*", "git.corp.example", true],
  ["other.example, corp.example", "git.corp.example", true],
  [".corp.example", "git.corp.example", true],
  ["*.CORP.example:443", "git.corp.example", true],
  ["corp.example:8443", "git.corp.example", false],
  ["corp.example", "notcorp.example", false],
  ["fd00::/8,10.0.0.0/8", "10.1.2.3", true],
  ["10.0.0.0/8", "git.corp.example", false],
  ["", "localhost", true],
])("with NO_PROXY=%s, %s goes direct: %s", (list, host, direct) => {
  const upstream = upstreamFor("https", { host, port: 443 }, { HTTPS_PROXY: "proxy.example:3128", NO_PROXY: list });
  expect(upstream?.host).toBe(direct ? undefined : "proxy.example");
});

test("a proxy of another kind is named, without its password", () => {
  expect(() => upstreamFor("https", site, { https_proxy: "socks5://me:secret@proxy.example" })).toThrow(
    /^the runner's HTTPS_PROXY is not an http or https URL$/,
  );
});
