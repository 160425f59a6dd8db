import type { Locator, Page } from "playwright-core";
import { taskHref } from "../../protocol/addresses.ts";
import type { Install } from "../support/install.ts";

/** A task's files, as somebody else reads and changes them. */
export class TaskFiles {
  readonly #install: Install;
  readonly id: string;

  constructor(install: Install, id: string) {
    this.#install = install;
    this.id = id;
  }

  #at(path: string) {
    return { team: this.#install.team, task: this.id, query: { path } };
  }

  href(file?: string, line?: number): string {
    return taskHref(this.id, { panel: "files", file, line });
  }

  /** Nothing if there is no such file. */
  async read(path: string): Promise<{ text: string; version: string } | undefined> {
    const content = await this.#install.client
      .call("GET /teams/:team/tasks/:task/files/text", this.#at(path))
      .catch((error) => (error.code === "not_found" ? undefined : Promise.reject(error)));
    return content?.kind === "text" ? content : undefined;
  }

  async text(path: string): Promise<string | undefined> {
    return (await this.read(path))?.text;
  }

  async write(path: string, text: string): Promise<void> {
    const query = { path, version: (await this.read(path))?.version };
    const input = { ...this.#at(path), query, bytes: new TextEncoder().encode(text) };
    await this.#install.client.call("PUT /teams/:team/tasks/:task/files/content", input);
  }

  async delete(path: string): Promise<void> {
    await this.#install.client.call("DELETE /teams/:team/tasks/:task/files", this.#at(path));
  }
}

export function numbered(count: number, ending = "\n"): string {
  return Array.from({ length: count }, (_, index) => `line ${index + 1}${ending}`).join("");
}

export function treeItem(page: Page, name: string): Locator {
  return page.getByRole("treeitem", { name, exact: true });
}

export function fileTabs(page: Page): Locator {
  return page.getByRole("tablist", { name: "Open files" }).getByRole("tab");
}

export function editor(page: Page): Locator {
  return page.getByRole("textbox", { name: /^Text of / });
}
