import { UserPlus, X } from "lucide-react";
import type { ReactNode } from "react";
import { hasRole } from "../../protocol/access.ts";
import type { Member } from "../../protocol/members.ts";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import { Select } from "../ui/field.tsx";
import { CheckedField, faultOf } from "./amount-field.tsx";
import { isLifted, LIMIT_NAMES, type LimitDraft, type LimitsDraft, NO_LIMIT } from "./limit-drafts.ts";

const PARTS = ["dollars", "tokens", "turns"] as const;

type RowProps = {
  name: string;
  description: string;
  /** What holds where a field is empty. */
  fallback?: LimitDraft;
  limit: LimitDraft;
  onChange(limit: LimitDraft): void;
  action?: ReactNode;
};

function LimitRow({ name, description, fallback = NO_LIMIT, limit, onChange, action }: RowProps): ReactNode {
  return (
    <fieldset aria-label={name} className="flex min-w-0 flex-col gap-2 p-4">
      <div className="flex items-start justify-between gap-3">
        <div className="min-w-0 wrap-anywhere">
          <h3 className="font-medium">{name}</h3>
          <p className="text-soft">{description}</p>
        </div>
        {action}
      </div>
      <div className="grid grid-cols-3 gap-2">
        {PARTS.map((part) => (
          <CheckedField
            key={part}
            label={LIMIT_NAMES[part]}
            placeholder={fallback[part].trim() || t("No limit")}
            fault={limit[part].trim() === "" || isLifted(limit[part]) ? undefined : faultOf(limit[part], part)}
            value={limit[part]}
            onValue={(text) => onChange({ ...limit, [part]: text })}
          />
        ))}
      </div>
    </fieldset>
  );
}

type LimitFieldsProps = { draft: LimitsDraft; members: Member[]; onChange(draft: LimitsDraft): void };

export function LimitFields({ draft, members, onChange }: LimitFieldsProps): ReactNode {
  const others = members.filter(({ id, role }) => hasRole(role, "member") && !Object.hasOwn(draft.people, id));
  const setPerson = (id: string, limit: LimitDraft): void =>
    onChange({ ...draft, people: { ...draft.people, [id]: limit } });

  function removePerson(id: string): void {
    const { [id]: _, ...people } = draft.people;
    onChange({ ...draft, people });
  }

  return (
    <div className="card divide-y">
      <LimitRow
        name={t("The whole team")}
        description={t("For everybody together.")}
        limit={draft.team}
        onChange={(team) => onChange({ ...draft, team })}
      />
      <LimitRow
        name={t("Each member")}
        description={t("For each person and service account, unless they are listed below.")}
        limit={draft.member}
        onChange={(member) => onChange({ ...draft, member })}
      />
      {Object.entries(draft.people).map(([id, limit]) => {
        const name = members.find((member) => member.id === id)?.name ?? t("A former member");
        return (
          <LimitRow
            key={id}
            name={name}
            description={t("An empty field is as for each member. Write “none” to lift that limit.")}
            fallback={draft.member}
            limit={limit}
            onChange={(changed) => setPerson(id, changed)}
            action={
              <Button
                look="quiet"
                icon={X}
                label={t("Remove the limits of {name}", { name })}
                onClick={() => removePerson(id)}
              />
            }
          />
        );
      })}
      {others.length > 0 && (
        <div className="flex p-2">
          <Select
            aria-label={t("Add a person")}
            icon={UserPlus}
            value=""
            onChange={({ target }) => setPerson(target.value, NO_LIMIT)}
          >
            <option value="">{t("Add a person")}</option>
            {others.map(({ id, name, email }) => (
              <option key={id} value={id}>
                {email ? `${name} (${email})` : name}
              </option>
            ))}
          </Select>
        </div>
      )}
    </div>
  );
}
