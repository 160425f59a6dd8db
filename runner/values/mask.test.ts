import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { maskOf } from "./leaks.ts";
import { Mask } from "./mask.ts";
import { spellingsOf } from "./spellings.ts";

test("a stream is masked as its whole text is, wherever it is cut", () => {
  const mask = new Mask([
    ["abab", "1"],
    ["ababc", "2"],
    ["bca", "3"],
  ]);
  const text = "xababcababab.bcab.aba";
  for (let first = 0; first <= text.length; first++) {
    for (let second = first; second <= text.length; second++) {
      const stream = mask.stream();
      const pieces = [text.slice(0, first), text.slice(first, second), text.slice(second)];
      expect(pieces.map(stream.push).join("") + stream.end()).toBe("x21ab.3b.aba");
    }
  }
});

test("what cannot be the start of a secret is passed on at once", () => {
  expect(new Mask([["secret", "?"]]).stream().push("data: a sec\n\nse")).toBe("data: a sec\n\n");
});

test("a log hides each line of a key, and its encodings", () => {
  const key = "first line\nsecond line";
  const hidden = maskOf({ KEY: key }).hide(`  first line\n${JSON.stringify(key)} ${btoa(key)}`);
  expect(hidden).not.toMatch(/line|Zmlyc3Qg/);
  expect(hidden).toContain("[KEY hidden]");
});

test("a log hides a secret as a shell quotes it, and in wrapped Base64", () => {
  const secrets = { A: "don't $tell, #a/b+c=", LONG: randomBytes(60).toString("hex") };
  const script = 'set -x; test "$A"; export -p | grep " A="; printf "%q\\n" "$A"; printf me:%s "$LONG" | base64';
  const { stdout } = spawnSync("bash", ["-c", `exec 2>&1; ${script}`], {
    env: { ...process.env, ...secrets },
    encoding: "utf8",
  });
  expect(stdout).toContain("tell");
  expect(maskOf(secrets).hide(stdout)).not.toMatch(/tell|[\w+/]{12}/);
});

test.each(["abc/def%2Bghi%3D%3D", "abc%2fdef%2bghi%3d%3d", "abc/def+ghi\\u003d\\u003d", "abc/def\\u002Bghi=="])(
  "%s is a spelling of its secret",
  (spelling) => expect(spellingsOf("abc/def+ghi==")).toContain(spelling),
);
