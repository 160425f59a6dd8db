import { Download, Puzzle } from "lucide-react";
import type { ReactNode } from "react";
import type { Extension, ExtensionOf, ListedPlugin } from "../../protocol/extensions.ts";
import { ofKind, useExtensionChange } from "../extensions/extensions.ts";
import { useViewpoint } from "../extensions/place.tsx";
import { t } from "../language/text.ts";
import { Row } from "../settings/rows.tsx";
import { client } from "../sync/client.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Badge, StatusText } from "../ui/status.tsx";
import { Contents } from "./plugin-contents.tsx";

type ListedProps = {
  all: Extension[];
  marketplace: ExtensionOf<"marketplace">;
  plugin: ListedPlugin;
  /** Why nothing of the marketplace can be installed. */
  refusal: string | undefined;
};

export function ListedPluginRow({ all, marketplace, plugin, refusal }: ListedProps): ReactNode {
  const { name, category, contents, obstacle } = plugin;
  const { team, place } = useViewpoint();
  const body = { kind: "plugin", name: `${name}@${marketplace.name}` } as const;
  const install = useExtensionChange((signal) =>
    client.call("POST /teams/:team/extensions", { team, query: place, body, signal }),
  );
  const isInstalled = ofKind(all, "plugin").some((each) => each.name === body.name && each.scope === place.scope);
  const control = isInstalled ? (
    <span className="shrink-0 pr-2 text-soft">
      <StatusText tone="good" label={t("Installed")} />
    </span>
  ) : (
    <Button icon={Download} busy={install.isPending} refusal={obstacle ?? refusal} onClick={() => install.mutate()}>
      {t("Install")}
    </Button>
  );
  const detail = contents
    ? [contents.release, contents.description].filter(Boolean).join(" · ")
    : t("It is kept outside the marketplace, so its contents show once it is installed.");
  return (
    <Row
      icon={Puzzle}
      name={name}
      badge={category && <Badge>{category.slice(0, 30)}</Badge>}
      detail={obstacle ? t("It cannot be installed. {reason}", { reason: obstacle }) : detail}
      controls={control}
    >
      <ErrorNote error={install.error} />
      {contents && (
        <div className="-mt-1.5 md:pl-7">
          <Contents contents={contents} />
        </div>
      )}
    </Row>
  );
}
