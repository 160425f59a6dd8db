import { Lock as LockIcon } from "lucide-react";
import type { ReactNode } from "react";
import { type Lock, lockOf } from "../../protocol/config-locks.ts";
import { type ConfigKey, dotted, type Table, valueAt } from "../../protocol/config-values.ts";
import { SCOPE_NAMES } from "../extensions/place.tsx";
import { t } from "../language/text.ts";
import { Badge } from "../ui/status.tsx";
import { COMMON_KEYS } from "./common-keys.ts";
import type { Effective, Layer } from "./effective.ts";
import { type Choice, ChoiceControl, shown, TextControl } from "./value-control.tsx";

const LOCK_REASONS: Record<Lock, string> = {
  gateway: t("It would get round the gateway, which holds the model's key and counts usage."),
  telemetry: t("Codex sends nothing from a task but its requests to the model."),
  sandbox: t("It would get round the sandbox, or the permissions that a task was given."),
  thread: t("A task's thread has to stay where Slipway saves it."),
  profiles: t("Team, environment and personal configuration take the place of profiles."),
  needed: t("Slipway relies on its own value."),
  apps: t("ChatGPT's hosted connectors cannot be reached through the gateway."),
  servers: t("MCP servers are extensions, so that their keys stay out of the sandbox."),
  plugins: t("Plugins are extensions, which Slipway installs for each task."),
  skills: t("Each skill has a switch of its own."),
  hooks: t("Hooks are extensions, and only an admin may trust one."),
  memory: t("Each person turns their own memory on, under Settings."),
};

const LAYER_NAMES: Record<Layer, string> = {
  ...SCOPE_NAMES,
  codex: t("Codex's default"),
  repository: t("Repository"),
  slipway: "Slipway",
};

const STAGES: Record<string, string> = {
  beta: t("Experimental"),
  underDevelopment: t("In development"),
  deprecated: t("Deprecated"),
};

const SWITCH: Choice[] = [
  { value: true, name: t("On") },
  { value: false, name: t("Off") },
];

/** What all rows of one scope share. */
export type Sheet = {
  draft: Table;
  stored: Table;
  effective: Effective;
  refusal: string | undefined;
  /** By a key's name: the choices that the environment gives it, and why it has no effect there. */
  listed: Map<string, Choice[]>;
  lacks: Map<string, string | undefined>;
  set(path: string[], value: unknown): void;
};

function choicesOf({ path, type, choices }: ConfigKey, { listed }: Sheet): Choice[] | undefined {
  const common = COMMON_KEYS.get(dotted(path))?.choices;
  if (common) return Object.entries(common).map(([value, name]) => ({ value, name }));
  if (type === "boolean") return SWITCH;
  return listed.get(dotted(path)) ?? choices?.map((value) => ({ value, name: value }));
}

type RowProps = { entry: ConfigKey; sheet: Sheet; note?: string | undefined };

export function KeyRow({ entry, sheet, note }: RowProps): ReactNode {
  const { path, type, stage = "" } = entry;
  const name = dotted(path);
  const common = COMMON_KEYS.get(name);
  const lock = lockOf(path);
  const choices = choicesOf(entry, sheet);
  const value = valueAt(sheet.draft, path);
  const effect = sheet.effective.effectOf(entry);
  const description = lock ? LOCK_REASONS[lock] : (common?.description ?? entry.description ?? note);
  const lack = sheet.lacks.get(name);
  const control = {
    label: common?.title ?? name,
    value,
    refusal: sheet.refusal,
    onValue: (next: unknown) => sheet.set(path, next),
  };
  const editor = choices ? <ChoiceControl {...control} choices={choices} /> : <TextControl {...control} type={type} />;
  const inEffect = choices?.find((choice) => choice.value === effect.value)?.name ?? shown(effect.value);

  return (
    <li aria-label={name} className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="flex min-w-0 flex-1 basis-56 flex-col gap-0.5 wrap-anywhere">
        <p className="flex flex-wrap items-center gap-x-2">
          {common && <span className="font-medium">{common.title}</span>}
          <code className={`text-xs ${common ? "text-soft" : "font-medium"}`}>{name}</code>
          {STAGES[stage] && <Badge>{STAGES[stage]}</Badge>}
          {shown(value) !== shown(valueAt(sheet.stored, path)) && <Badge>{t("Not saved")}</Badge>}
        </p>
        {description && <p className="text-soft">{description}</p>}
        {lack && <p className="text-warn">{lack}</p>}
        <p className="line-clamp-3 text-xs text-soft">
          {sheet.effective.query.data ? t("In effect:") : t("Default:")}{" "}
          <span className="font-medium text-ink">{inEffect || t("Not set")}</span>
          {inEffect && ` · ${effect.layers.map((layer) => LAYER_NAMES[layer]).join(", ")}`}
        </p>
      </div>
      {/* A locked key that was typed as TOML keeps its control, so that it can be taken out. */}
      {lock && value === undefined ? (
        <Badge>
          <LockIcon className="size-3" />
          {t("Locked")}
        </Badge>
      ) : (
        editor
      )}
    </li>
  );
}
