import type { ReactNode } from "react";
import { limits } from "../../protocol/limits.ts";
import { t } from "../language/text.ts";
import { EditableRows } from "../ui/editable-rows.tsx";
import { CodeArea, Field, Input } from "../ui/field.tsx";
import type { FormProps } from "./draft-form.ts";

export function ServiceFields({ form, edit }: FormProps): ReactNode {
  return (
    <>
      <EditableRows
        add={t("Add a service")}
        remove={(number) => t("Remove service {number}", { number })}
        legend={t("Services")}
        hint={t("A database or a dev server, started in order with each task. Commands wait until its port is open.")}
        rows={form.services}
        blank={{ name: "", command: "", port: "" }}
        onChange={(services) => edit({ services })}
      >
        {(service, number, replace) => (
          <div className="grid min-w-0 flex-1 grid-cols-[minmax(0,1fr)_6rem] gap-1.5 pb-1.5">
            <Input
              aria-label={t("Name of service {number}", { number })}
              placeholder={t("Name")}
              value={service.name}
              onChange={(event) => replace({ ...service, name: event.target.value })}
            />
            <Input
              aria-label={t("Port of service {number}", { number })}
              placeholder={t("Port")}
              inputMode="numeric"
              value={service.port}
              onChange={(event) => replace({ ...service, port: event.target.value })}
            />
            <CodeArea
              aria-label={t("Command of service {number}", { number })}
              placeholder="npm run dev"
              className="col-span-2"
              value={service.command}
              onChange={(event) => replace({ ...service, command: event.target.value })}
            />
          </div>
        )}
      </EditableRows>
      <Field
        label={t("Maintenance script")}
        hint={t(
          "Runs before a task or its checks when lock files have changed since the build. It has a task's network.",
        )}
        multiline="code"
        placeholder="npm ci"
        className="min-h-14"
        value={form.maintenance}
        onValue={(maintenance) => edit({ maintenance })}
      />
    </>
  );
}

export function TimeFields({ form, edit }: FormProps): ReactNode {
  return (
    <>
      <Field
        label={t("Turn time limit")}
        hint={t("In minutes. A turn that works for longer is ended; waiting for a person does not count.")}
        inputMode="decimal"
        placeholder={String(limits.defaultTurnSeconds / 60)}
        className="max-w-28"
        value={form.turnMinutes}
        onValue={(turnMinutes) => edit({ turnMinutes })}
      />
      <Field
        label={t("Build time limit")}
        hint={t("In minutes, checks included.")}
        inputMode="decimal"
        placeholder={String(limits.defaultBuildSeconds / 60)}
        className="max-w-28"
        value={form.buildMinutes}
        onValue={(buildMinutes) => edit({ buildMinutes })}
      />
      <Field
        label={t("Rebuild schedule")}
        hint={t("A cron expression in UTC: 0 3 * * * is 03:00 each day. A rebuild goes live only if its checks pass.")}
        placeholder={t("Never")}
        className="max-w-44 font-mono text-xs"
        value={form.schedule}
        onValue={(schedule) => edit({ schedule })}
      />
    </>
  );
}
