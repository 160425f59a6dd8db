import type os from "node:os";
import { expect, test } from "vitest";
import { originsOf } from "./addresses.ts";

function at(address: string, internal = false): os.NetworkInterfaceInfo[] {
  return [{ address, internal, family: "IPv4", netmask: "", mac: "", cidr: null }];
}

const laptop = () => ({
  lo: at("127.0.0.1", true),
  docker0: at("172.17.0.1"),
  tun0: at("10.8.0.2"),
  enp0s1: at("169.254.3.4"),
  wlp2s0: at("192.168.1.20"),
});

test("listening everywhere, links get the address that a phone on the network can open", () => {
  const origins = originsOf({ host: "0.0.0.0", port: 7547 }, laptop);
  expect(origins).toEqual({ local: "http://127.0.0.1:7547", public: "http://192.168.1.20:7547" });
});

test("a public URL wins over the network's address", () => {
  expect(originsOf({ host: "::", port: 1, publicUrl: "https://a.test" }, laptop).public).toBe("https://a.test");
});

test("one address serves everyone", () => {
  expect(originsOf({ host: "::1", port: 7547 }, laptop)).toEqual({ local: "http://[::1]:7547", public: undefined });
});
