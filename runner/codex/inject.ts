import type { AppServer } from "./app-server.ts";

type Texts = { developer?: string[]; user?: string[] };

/** Adds one message per role to a thread without starting a turn. Says whether there was anything to add. */
export async function inject(appServer: AppServer, threadId: string, byRole: Texts): Promise<boolean> {
  const items = Object.entries(byRole)
    .filter(([, texts]) => texts.length > 0)
    .map(([role, texts]) => ({ type: "message", role, content: texts.map((text) => ({ type: "input_text", text })) }));
  if (items.length > 0) await appServer.call("thread/inject_items", { threadId, items });
  return items.length > 0;
}
