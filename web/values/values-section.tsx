import { ClipboardPaste, Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Value, ValueScope } from "../../protocol/vault.ts";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { Row, Rows } from "../settings/rows.tsx";
import { useChange } from "../sync/change.ts";
import { client } from "../sync/client.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useIsAdmin } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Actions } from "../ui/form.tsx";
import { Menu } from "../ui/menu.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { Badge } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";
import { KINDS, kindsIn, PATHS, type Shelf } from "./kinds.ts";
import { type Editing, ValueDialog } from "./value-dialog.tsx";

const SCOPES: Record<ValueScope, { title: string; description: string }> = {
  team: {
    title: t("The team's variables and secrets"),
    description: t("For every environment, unless it has one of the same name."),
  },
  environment: {
    title: t("Variables and secrets"),
    description: t("For every version, with no build needed. They go over the draft's and the team's."),
  },
  personal: {
    title: t("Your own variables and secrets"),
    description: t("For your private tasks alone, over all others. A setup secret is for the builds that you start."),
  },
};

function DeleteDialog({
  shelf: { scope, ...address },
  name,
  onClose,
}: {
  shelf: Shelf;
  name: string;
  onClose(): void;
}): ReactNode {
  const remove = useChange(
    (signal) => client.call(`DELETE /teams/:team/${PATHS[scope]}/:name`, { ...address, name, signal }),
    [`GET /teams/:team/${PATHS[scope]}`],
    onClose,
  );
  return (
    <ConfirmDialog
      title={t("Delete {name}?", { name })}
      action={t("Delete")}
      progress={remove}
      onConfirm={remove.mutate}
      onClose={onClose}
    >
      {t("Running tasks lose a secret at once, and a variable with their next turn.")}
    </ConfirmDialog>
  );
}

function ValueRow({
  value: { name, kind, value, hosts, updatedBy, updatedAt },
  controls,
}: {
  value: Value;
  controls: ReactNode;
}): ReactNode {
  const detail = (
    <>
      <span className="line-clamp-2 font-mono">{value ?? hosts.join(", ")}</span>
      {updatedBy.name} · <Ago time={updatedAt} />
    </>
  );
  return (
    <Row
      icon={KINDS[kind].icon}
      name={name}
      badge={<Badge>{KINDS[kind].name}</Badge>}
      detail={detail}
      controls={controls}
    />
  );
}

export function ValuesSection({ scope, environment = "" }: { scope: ValueScope; environment?: string }): ReactNode {
  const address = { team: useTeam(), environment };
  const shelf = { scope, ...address };
  const query = useRead(`GET /teams/:team/${PATHS[scope]}`, address);
  const mayChange = useIsAdmin() || scope === "personal";
  const [editing, setEditing] = useState<Editing>();
  const [deleting, setDeleting] = useState<string>();
  const menuOf = (value: Value): ReactNode => (
    <Menu
      label={t("More for {name}", { name: value.name })}
      items={[
        { label: t("Replace"), icon: Pencil, act: () => setEditing(value) },
        { label: t("Delete"), icon: Trash2, act: () => setDeleting(value.name) },
      ]}
    />
  );
  return (
    <Section {...SCOPES[scope]}>
      {query.data ? (
        <Rows label={SCOPES[scope].title} empty={t("There are none yet.")}>
          {query.data.values.map((value) => (
            <ValueRow key={value.name} value={value} controls={mayChange && menuOf(value)} />
          ))}
        </Rows>
      ) : (
        <Pending query={query} />
      )}
      {mayChange && (
        <Actions>
          <Button icon={Plus} onClick={() => setEditing("new")}>
            {t("Add a variable or a secret")}
          </Button>
          <Button icon={ClipboardPaste} onClick={() => setEditing("dotenv")}>
            {t("Import a .env file")}
          </Button>
        </Actions>
      )}
      <Disclosure summary={t("What each kind protects")} initiallyOpen={scope === "team"}>
        <dl className="grid gap-x-6 gap-y-1 @xl:grid-cols-[auto_minmax(0,1fr)]">
          {kindsIn(scope).flatMap((kind) => [
            <dt key={kind} className="font-medium">
              {KINDS[kind].name}
            </dt>,
            <dd key={`${kind} protection`} className="mb-1.5 text-soft">
              {KINDS[kind].protection}
            </dd>,
          ])}
        </dl>
      </Disclosure>
      {editing && <ValueDialog shelf={shelf} editing={editing} onClose={() => setEditing(undefined)} />}
      {deleting && <DeleteDialog shelf={shelf} name={deleting} onClose={() => setDeleting(undefined)} />}
    </Section>
  );
}
