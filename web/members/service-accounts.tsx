import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Role } from "../../protocol/access.ts";
import type { Member } from "../../protocol/members.ts";
import { CredentialRow } from "../account/credential-row.tsx";
import { TokenDialog } from "../account/token-dialog.tsx";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { ChangeDialog } from "../settings/change-dialog.tsx";
import { Rows } from "../settings/rows.tsx";
import { client, randomKey } from "../sync/client.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { MemberRow } from "./member-row.tsx";
import { RoleChoice } from "./role-choice.tsx";

const TOKENS = "GET /teams/:team/service-accounts/:person/tokens";

function NewServiceDialog({ onClose }: { onClose(): void }): ReactNode {
  const team = useTeam();
  const [name, setName] = useState("");
  const [role, setRole] = useState<Exclude<Role, "owner">>("member");
  const [idempotencyKey] = useState(randomKey);
  return (
    <ChangeDialog
      title={t("New service account")}
      action={t("Create")}
      send={(signal) =>
        client.call("POST /teams/:team/service-accounts", { team, body: { name, role }, idempotencyKey, signal })
      }
      stale={["GET /teams/:team/members"]}
      onClose={onClose}
    >
      <Field required label={t("Name")} value={name} onValue={setName} />
      <RoleChoice highest="admin" value={role} onValue={(chosen) => chosen === "owner" || setRole(chosen)} />
    </ChangeDialog>
  );
}

function Tokens({ service }: { service: Member }): ReactNode {
  const address = { team: useTeam(), person: service.id };
  const query = useRead(TOKENS, address);
  const [isMaking, setMaking] = useState(false);
  const { name } = service;
  if (!query.data) return <Pending query={query} />;
  return (
    <div className="flex flex-col items-stretch gap-2 pr-2 pb-1 @md:pl-7">
      {query.data.credentials.length > 0 && (
        <Rows label={t("Tokens of {name}", { name })}>
          {query.data.credentials.map((credential) => (
            <CredentialRow
              key={credential.id}
              credential={credential}
              revoke={(signal) =>
                client.call("DELETE /teams/:team/service-accounts/:person/tokens/:credential", {
                  ...address,
                  credential: credential.id,
                  signal,
                })
              }
              stale={[TOKENS]}
            />
          ))}
        </Rows>
      )}
      <Button icon={Plus} className="self-start" onClick={() => setMaking(true)}>
        {t("New token")}
      </Button>
      {isMaking && (
        <TokenDialog
          title={t("New token for {name}", { name })}
          holder={service}
          issue={(body, signal) =>
            client.call("POST /teams/:team/service-accounts/:person/tokens", { ...address, body, signal })
          }
          stale={[TOKENS]}
          onClose={() => setMaking(false)}
        />
      )}
    </div>
  );
}

export function ServiceAccounts({ services, manages }: { services: Member[]; manages: boolean }): ReactNode {
  const [isCreating, setCreating] = useState(false);
  return (
    <Section
      title={t("Service accounts")}
      description={t("Members that are no person, such as CI. They have only tokens, and their tasks are shared.")}
    >
      <Rows label={t("Service accounts")} empty={t("The team has no service accounts.")}>
        {services.map((service) => (
          <MemberRow key={service.id} member={service}>
            {manages && <Tokens service={service} />}
          </MemberRow>
        ))}
      </Rows>
      {manages && (
        <Button icon={Plus} className="self-start" onClick={() => setCreating(true)}>
          {t("New service account")}
        </Button>
      )}
      {isCreating && <NewServiceDialog onClose={() => setCreating(false)} />}
    </Section>
  );
}
