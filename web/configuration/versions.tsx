import type { ReactNode } from "react";
import type { Configuration } from "../../protocol/configuration.ts";
import { useViewpoint } from "../extensions/place.tsx";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { Ago } from "../ui/time.tsx";
import { ContentDifference } from "./content-difference.tsx";
import type { Editing } from "./draft.ts";

export function VersionLine({ version, savedBy, savedAt }: Configuration): ReactNode {
  if (!savedBy || savedAt === null) return t("Nothing has been saved here yet.");
  return (
    <span className="truncate">
      {t("Version {version} by {person}", { version, person: savedBy.name })} · <Ago time={savedAt} />
    </span>
  );
}

export function VersionsDialog({ editing, onClose }: { editing: Editing; onClose(): void }): ReactNode {
  const { team, place, refusalFor } = useViewpoint();
  const query = useRead("GET /teams/:team/configuration/versions", { team, query: place });

  function take({ toml, instructions }: Configuration): void {
    editing.edit({ toml, instructions });
    onClose();
  }

  return (
    <Dialog title={t("Versions")} onClose={onClose}>
      <p className="text-soft">{t("Each shows what would change in your draft if you took it.")}</p>
      {query.data ? (
        <ul aria-label={t("Versions")}>
          {query.data.versions.map((version) => (
            <li key={version.version}>
              <Disclosure summary={<VersionLine {...version} />}>
                <div className="flex flex-col gap-2 pb-3">
                  <ContentDifference from={editing.content} to={version} />
                  <Button className="self-start" refusal={refusalFor(place.scope)} onClick={() => take(version)}>
                    {t("Take as the draft")}
                  </Button>
                </div>
              </Disclosure>
            </li>
          ))}
        </ul>
      ) : (
        <Pending query={query} />
      )}
      <Button className="self-end" onClick={onClose}>
        {t("Close")}
      </Button>
    </Dialog>
  );
}
