import { accounting } from "./accounting.ts";
import { asking } from "./asking.ts";
import { automations } from "./automations.ts";
import { cases } from "./cases.ts";
import { chats } from "./chats.ts";
import { composer } from "./composer.ts";
import { configuration } from "./configuration.ts";
import { conversation } from "./conversation.ts";
import { environments } from "./environments.ts";
import { evidence } from "./evidence.ts";
import { files } from "./files.ts";
import { finding } from "./finding.ts";
import { frame } from "./frame.ts";
import { images } from "./images.ts";
import { mcpApps } from "./mcp-apps.ts";
import { memory } from "./memory.ts";
import { phone } from "./phone.ts";
import { reference } from "./reference.ts";
import { runners } from "./runners.ts";
import { servers } from "./servers.ts";
import { session } from "./session.ts";
import { shared } from "./shared.ts";
import { skills } from "./skills.ts";
import { status } from "./status.ts";
import { teams } from "./teams.ts";
import { together } from "./together.ts";
import { tools } from "./tools.ts";
import { voice } from "./voice.ts";
import { webhooks } from "./webhooks.ts";

export { problems } from "./problems.ts";

export const chinese = {
  ...shared,
  ...frame,
  ...finding,
  ...composer,
  ...conversation,
  ...files,
  ...phone,
  ...reference,
  ...runners,
  ...together,
  ...session,
  ...teams,
  ...accounting,
  ...evidence,
  ...environments,
  ...chats,
  ...automations,
  ...asking,
  ...cases,
  ...configuration,
  ...skills,
  ...servers,
  ...tools,
  ...mcpApps,
  ...voice,
  ...memory,
  ...images,
  ...status,
  ...webhooks,
};
