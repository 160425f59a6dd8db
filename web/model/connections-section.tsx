import type { ReactNode } from "react";
import type { ModelConnection, Slot } from "../../protocol/models.ts";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Pending } from "../ui/placeholder.tsx";
import { useMayChange } from "./connection.ts";
import { SLOTS } from "./kinds.ts";
import { SlotSetup } from "./model-setup.tsx";
import { taskConnection } from "./task-connection.ts";

const ORDER: Slot[] = ["codex", "anthropic", "chat"];

type SlotsProps = { title: string; description: string; personal: boolean; connections: ModelConnection[] };

function Slots({ title, description, personal, connections }: SlotsProps): ReactNode {
  const lacksModel = taskConnection(connections) === null;
  return (
    <Section title={title} description={description}>
      <ul aria-label={title} className="card divide-y">
        {ORDER.map((slot) => (
          <li key={slot} className="p-4">
            <SlotSetup
              slot={slot}
              personal={personal}
              connection={connections.find((each) => each.slot === slot && each.personal === personal) ?? null}
              isNeeded={lacksModel && slot === "codex" && !personal}
              heading={
                <div className="min-w-0">
                  <h3 className="font-medium">{SLOTS[slot].name}</h3>
                  <p className="text-soft">{SLOTS[slot].purpose}</p>
                </div>
              }
            />
          </li>
        ))}
      </ul>
    </Section>
  );
}

export default function ConnectionsSection(): ReactNode {
  const query = useRead("GET /teams/:team/connections", { team: useTeam() });
  const isAdmin = useMayChange(false);
  const mayHaveOwn = useMayChange(true);
  if (!query.data) return <Pending query={query} />;
  const { connections } = query.data;
  return (
    <>
      <Slots
        title={t("The team's connections")}
        description={
          isAdmin
            ? t("They pay for everybody who has none of their own.")
            : t("They pay for everybody who has none of their own. Only admins change them.")
        }
        personal={false}
        connections={connections}
      />
      {mayHaveOwn && (
        <Slots
          title={t("Your own connections")}
          description={t("They pay for your turns in your private tasks. The team's budgets do not count those.")}
          personal
          connections={connections}
        />
      )}
    </>
  );
}
