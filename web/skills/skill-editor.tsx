import { type ReactNode, useState } from "react";
import type { Place } from "../../protocol/configuration.ts";
import { problemOf } from "../../protocol/errors.ts";
import type { ExtensionOf } from "../../protocol/extensions.ts";
import { ofKind, useExtensionChange, useExtensions } from "../extensions/extensions.ts";
import { useViewpoint } from "../extensions/place.tsx";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { refresh, useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Caution } from "../ui/caution.tsx";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Field } from "../ui/field.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { NO_PARTS, partsOf, type SkillParts, textOf } from "./skill-text.ts";

type Skill = ExtensionOf<"skill">;

const SKILL = "GET /teams/:team/extensions/:extension/skill";

function useFiles({ id, version }: Skill): ReturnType<typeof useRead<typeof SKILL>> {
  return useRead(SKILL, { team: useTeam(), extension: id }, { version: String(version) });
}

function SavedText({ skill }: { skill: Skill }): ReactNode {
  const saved = useFiles(skill);
  if (!saved.data) return <Pending query={saved} />;
  return (
    <pre className="rounded-md bg-sunken p-2 font-mono text-xs whitespace-pre-wrap wrap-anywhere">
      {saved.data.text}
    </pre>
  );
}

type FormProps = { title: string; before: SkillParts; skill?: Skill; onClose(): void; children?: ReactNode };

function SkillForm({ title, before, skill, onClose, children }: FormProps): ReactNode {
  const { team, place, environment } = useViewpoint();
  const [parts, setParts] = useState(before);
  const [isOutdated, setOutdated] = useState(false);
  const skills = ofKind(useExtensions().data?.extensions ?? [], "skill");
  const latest = skills.find(({ scope, name }) => scope === skill?.scope && name === skill.name);
  const scope = skill?.scope ?? place.scope;
  const query: Place = scope === "environment" ? { scope, environment: environment?.name } : { scope };

  async function send(signal: AbortSignal): Promise<unknown> {
    const version = (isOutdated ? latest : skill)?.version ?? 0;
    const body = { kind: "skill", text: textOf(parts, before), version } as const;
    try {
      return await client.call("POST /teams/:team/extensions", { team, query, body, signal });
    } catch (error) {
      if (problemOf(error).code !== "edit_conflict") throw error;
      await refresh("GET /teams/:team/extensions");
      setOutdated(true);
      throw error;
    }
  }

  const save = useExtensionChange(send, onClose);
  const bind = (key: keyof SkillParts): { value: string; onValue(value: string): void } => ({
    value: parts[key],
    onValue: (value) => setParts({ ...parts, [key]: value }),
  });
  const action = isOutdated ? t("Save mine instead") : t("Save");
  return (
    <FormDialog title={title} action={action} progress={save} onSubmit={save.mutate} onClose={onClose}>
      {!skill && <Field required label={t("Name")} placeholder="release-notes" {...bind("name")} />}
      <Field
        required
        multiline="prose"
        label={t("Description")}
        hint={t("Codex decides by this when to use the skill.")}
        {...bind("description")}
      />
      <Field multiline="code" className="min-h-40" label={t("Instructions")} {...bind("body")} />
      {children}
      {isOutdated && latest && (
        <Disclosure summary={t("What is saved now")}>
          <SavedText skill={latest} />
        </Disclosure>
      )}
    </FormDialog>
  );
}

export function WriteDialog({ onClose }: { onClose(): void }): ReactNode {
  return <SkillForm title={t("Write a skill")} before={NO_PARTS} onClose={onClose} />;
}

/** `skill` is the version that was opened. */
export function EditDialog({ skill, onClose }: { skill: Skill; onClose(): void }): ReactNode {
  const saved = useFiles(skill);
  const title = t("Edit {name}", { name: skill.name });
  if (!saved.data)
    return (
      <Dialog title={title} onClose={onClose}>
        <Pending query={saved} />
      </Dialog>
    );
  const others = saved.data.files.filter((path) => path !== "SKILL.md");
  return (
    <SkillForm title={title} before={partsOf(saved.data.text, skill)} skill={skill} onClose={onClose}>
      {others.length > 0 && (
        <Disclosure
          summary={t("{count} other file stays as it is|{count} other files stay as they are", {
            count: others.length,
          })}
        >
          <p className="font-mono text-xs whitespace-pre-line text-soft wrap-anywhere">{others.join("\n")}</p>
        </Disclosure>
      )}
      {skill.source.from === "git" && <Caution>{t("Once it is edited here, it no longer syncs with Git.")}</Caution>}
    </SkillForm>
  );
}
