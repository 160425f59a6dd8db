import { expect, test, vi } from "vitest";
import { translateRequest } from "../../runner/codex/requests.ts";
import { choiceLabel, detailInWords, grantsInWords, requestTitle } from "../../web/requests/wording.ts";

vi.hoisted(() => {
  vi.stubGlobal("navigator", { languages: ["zh-CN"] });
  vi.stubGlobal("addEventListener", () => {});
});

// Whatever comes from Codex has no Latin letter here, so any that is shown is the runner's English.
const permissions = { network: { enabled: true }, fileSystem: { read: ["/甲"], write: ["/乙"] } };
const hostRule = (action: string) => ({
  applyNetworkPolicyAmendment: { network_policy_amendment: { host: "主机", action } },
});
const commandRule = { acceptWithExecpolicyAmendment: { execpolicy_amendment: ["命令"] } };
const question = { id: "1", question: "哪个？" };
const server = { serverName: "服务", message: "请回答" };
const form = (properties: object) => ({ ...server, requestedSchema: { type: "object", properties } });

test.each([
  ["item/commandExecution/requestApproval", { cwd: "/丙", additionalPermissions: permissions }],
  [
    "item/commandExecution/requestApproval",
    {
      networkApprovalContext: { host: "主机" },
      availableDecisions: [commandRule, hostRule("allow"), hostRule("deny")],
    },
  ],
  ["item/fileChange/requestApproval", { itemId: "1", grantRoot: "/丙" }],
  ["item/permissions/requestApproval", { permissions }],
  ["item/tool/requestUserInput", { questions: [question] }],
  ["item/tool/requestUserInput", { questions: [question, { ...question, id: "2" }] }],
  ["mcpServer/elicitation/request", { ...server, url: "https://example.test/" }],
  ["mcpServer/elicitation/request", form({ name: { type: "string" } })],
  ["mcpServer/elicitation/request", { ...form({}), _meta: { persist: ["session", "always"] } }],
])("all that the runner words for %s is shown in Chinese (%#)", (method, params) => {
  const { title, detail = "", code = "", choices } = translateRequest(method, params, () => undefined);
  const labels = choices.map(({ label }) => choiceLabel(label));
  const shown = [requestTitle(title), detailInWords(detail), grantsInWords(code), ...labels];
  expect(shown.filter((text) => /[a-z]/i.test(text.replace("Codex", "")))).toEqual([]);
});
