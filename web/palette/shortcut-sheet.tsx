import { X } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import { Keycaps } from "../ui/keycaps.tsx";
import { currentActions, keysOf } from "./actions.ts";
import { grouped } from "./groups.ts";
import { overlay } from "./overlay.ts";

type Part = { name: string; rows: { title: string; keys: string[] }[] };

/** Keys that belong to one control, and so are no actions. */
const FIXED: Part[] = [
  {
    name: t("In the composer"),
    rows: [
      { title: t("Send, or steer the running turn"), keys: ["Enter"] },
      { title: t("Queue for after the running turn"), keys: ["Tab"] },
      { title: t("New line"), keys: ["Shift+Enter"] },
      { title: t("Point to a file"), keys: ["@"] },
      { title: t("Use a skill"), keys: ["$"] },
      { title: t("Run a command"), keys: ["/"] },
    ],
  },
  {
    name: t("In the editor and the terminal"),
    rows: [
      { title: t("Save"), keys: ["Mod+S"] },
      { title: t("Find in the file"), keys: ["Mod+F"] },
      { title: t("Go to a line"), keys: ["Ctrl+G"] },
      { title: t("Leave the terminal"), keys: ["Shift+Escape"] },
    ],
  },
];

function currentParts(): Part[] {
  const offered = grouped(currentActions().filter(({ keys }) => keys)).map(({ name, actions }) => ({
    name,
    rows: actions.map((action) => ({ title: action.title, keys: keysOf(action) })),
  }));
  return [...offered, ...FIXED].filter(({ rows }) => rows.length > 0);
}

export default function ShortcutSheet(): ReactNode {
  const [parts] = useState(currentParts);
  return (
    <>
      <div className="flex h-12 shrink-0 items-center justify-between border-b pr-2 pl-5">
        <h2 className="text-base font-semibold">{t("Keyboard shortcuts")}</h2>
        <Button look="quiet" icon={X} label={t("Close")} onClick={() => overlay.set(undefined)} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div tabIndex={0} className="min-h-0 overflow-y-auto px-5 pt-4">
        <div className="gap-8 sm:columns-2">
          {parts.map(({ name, rows }) => (
            <section key={name} className="break-inside-avoid pb-4">
              <h3 className="mb-1 text-xs font-medium text-soft">{name}</h3>
              <dl>
                {rows.map(({ title, keys }) => (
                  <div key={title} className="flex items-center justify-between gap-3 py-0.75">
                    <dt>{title}</dt>
                    <dd className="flex shrink-0 items-center gap-1.5 text-xs text-soft">
                      {keys.map((way, index) => (
                        <Fragment key={way}>
                          {index > 0 && t("or")}
                          <Keycaps keys={way} />
                        </Fragment>
                      ))}
                    </dd>
                  </div>
                ))}
              </dl>
            </section>
          ))}
        </div>
      </div>
    </>
  );
}
