import { z } from "zod";
import { limits } from "../../protocol/limits.ts";
import { APP_PAGE_TYPE, type AppContents, type TaskApp } from "../../protocol/mcp-apps.ts";

const Declared = z.object({ ui: z.object({ csp: z.record(z.string(), z.array(z.string()).catch([])) }) });

export type AppPage = Pick<TaskApp, "domains"> & { bytes: Buffer<ArrayBuffer>; title: string | undefined };

/** Throws a sentence unless the resource is an app's page. */
export function pageOf({ contents: [content] }: AppContents): AppPage {
  if (!content) throw new Error("Its resource is empty.");
  const { mimeType, text, blob = "", _meta } = content;
  if (mimeType?.replaceAll(" ", "").toLowerCase() !== APP_PAGE_TYPE)
    throw new Error(`Its resource has the type "${mimeType?.slice(0, 100) ?? ""}", not ${APP_PAGE_TYPE}.`);
  const bytes = text === undefined ? Buffer.from(blob, "base64") : Buffer.from(text);
  if (bytes.length === 0) throw new Error("Its resource is empty.");
  if (bytes.length > limits.appPageBytes) throw new Error(`Its page is over ${limits.appPageBytes / 2 ** 20} MB.`);
  const domains = new Set(Object.values(Declared.safeParse(_meta).data?.ui.csp ?? {}).flat());
  return {
    bytes,
    title: /<title>([^<]{1,100})<\/title>/i.exec(bytes.toString())?.[1]?.replaceAll("&amp;", "&").trim(),
    domains: [...domains].slice(0, 10).map((domain) => domain.slice(0, 100)),
  };
}
