import { type ReactNode, useMemo, useState } from "react";
import type { Configuration } from "../../protocol/configuration.ts";
import type { ModelChoice } from "../../protocol/settings.ts";
import { editToml } from "../../protocol/toml-editing.ts";
import { effortLabel, effortsOf } from "../composer/settings.ts";
import { useLack, useViewpoint } from "../extensions/place.tsx";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { CodeArea } from "../ui/field.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Segments } from "../ui/segments.tsx";
import { StatusText } from "../ui/status.tsx";
import type { Editing } from "./draft.ts";
import { type Effective, useEffective } from "./effective.ts";
import { KeyList } from "./key-list.tsx";
import type { Sheet } from "./key-row.tsx";
import { tryToml } from "./rebase.ts";

/** What the values in effect are those of, or why there are none. */
function EffectNote({ query }: Pick<Effective, "query">): ReactNode {
  const { environment } = useViewpoint().inspected;
  if (useWorkRefusal())
    return (
      <p className="text-soft">{t("Viewers see what is stored. Asking Codex what is in effect takes a member.")}</p>
    );
  if (query.error) return <ErrorNote error={query.error} retry={query.refetch} />;
  const settled = environment
    ? t("In effect is what Codex reports for your new private task in {environment}.", { environment })
    : t("In effect is what Codex reports without a repository, since no published environment is chosen.");
  return (
    <p role="status" className="flex text-xs text-soft">
      {query.isFetching ? <StatusText tone="active" label={t("Asking Codex what is in effect…")} /> : settled}
    </p>
  );
}

function listedChoices(model: unknown, models: ModelChoice[]): Sheet["listed"] {
  if (models.length === 0) return new Map();
  const efforts = effortsOf(typeof model === "string" ? model : null, models);
  return new Map([
    ["model", models.map(({ id, name }) => ({ value: id, name }))],
    ["model_reasoning_effort", efforts.map((value) => ({ value, name: effortLabel(value) }))],
  ]);
}

/** Two views of one text: a row for each key, and the TOML itself. */
export function KeysSection({ stored, editing }: { stored: Configuration; editing: Editing }): ReactNode {
  const viewpoint = useViewpoint();
  const effective = useEffective(viewpoint);
  const lacksSearch = useLack("webSearch") !== undefined;
  const { toml } = editing.content;
  const { table, fault } = useMemo(() => tryToml(toml), [toml]);
  const before = useMemo(() => tryToml(stored.toml).table ?? {}, [stored.toml]);
  const [view, setView] = useState<"rows" | "toml">(table ? "rows" : "toml");
  const refusal = viewpoint.refusalFor(viewpoint.place.scope);

  const searchLack = t("Web search works only in an environment whose tasks may reach any public host.");
  const sheet: Sheet | undefined = table && {
    draft: table,
    stored: before,
    effective,
    refusal,
    listed: listedChoices(table.model, viewpoint.environment?.published?.models ?? []),
    lacks: new Map([["web_search", lacksSearch ? searchLack : undefined]]),
    set: (path, value) => editing.edit({ toml: editToml(toml, [{ path, value }]) }),
  };

  const views = (
    <Segments
      label={t("View")}
      options={[
        ["rows", t("Keys @configuration")],
        ["toml", "TOML"],
      ]}
      className="shrink-0"
      value={view}
      onValue={setView}
    />
  );
  return (
    <Section title="config.toml" actions={views}>
      {view === "rows" && sheet ? (
        <>
          <EffectNote query={effective.query} />
          <KeyList sheet={sheet} />
        </>
      ) : (
        <>
          <CodeArea
            aria-label="config.toml"
            className="max-h-[70vh]! min-h-64"
            placeholder={'model_verbosity = "low"'}
            readOnly={refusal !== undefined}
            value={toml}
            onChange={(event) => {
              setView("toml");
              editing.edit({ toml: event.target.value });
            }}
          />
          <p role="status" className="text-xs wrap-anywhere text-bad">
            {fault?.message}
          </p>
        </>
      )}
    </Section>
  );
}
