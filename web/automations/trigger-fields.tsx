import { type ReactNode, useId } from "react";
import { isAsked } from "../../protocol/automations.ts";
import { dueTimes } from "../../protocol/cron.ts";
import { locale } from "../language/language.ts";
import { t } from "../language/text.ts";
import { useIsAdmin } from "../together/rights.ts";
import { Caution } from "../ui/caution.tsx";
import { ChoiceField } from "../ui/choice-field.tsx";
import { Choice } from "../ui/choice-list.tsx";
import { Field } from "../ui/field.tsx";
import { Segments } from "../ui/segments.tsx";
import { type Form, type FormProps, LABELS } from "./form.ts";
import { cronOf, type Schedule } from "./schedule.ts";
import { weekdayName } from "./wording.ts";

const SHOWN_RUNS = 3;

const REPEATS: { value: Schedule["repeat"]; name: string }[] = [
  { value: "hourly", name: t("Every hour") },
  { value: "daily", name: t("Every day") },
  { value: "weekdays", name: t("Monday to Friday") },
  { value: "weekly", name: t("Every week") },
  { value: "cron", name: t("By a cron expression") },
];

const WEEKDAYS = [..."1234560"].map((value) => ({ value, name: weekdayName(value) }));

const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) => (
  <option key={zone} value={zone} />
));

function clockIn(timeZone: string): Intl.DateTimeFormat | undefined {
  try {
    return new Intl.DateTimeFormat(locale, { dateStyle: "full", timeStyle: "short", timeZone });
  } catch {
    return undefined;
  }
}

/** None for an expression that the edge refuses, such as one with a field for seconds. */
function nextTimes(cron: string, timeZone: string): number[] {
  if (!cron.startsWith("@") && cron.split(/\s+/).length !== 5) return [];
  try {
    return dueTimes(cron, Date.now(), SHOWN_RUNS, timeZone);
  } catch {
    return [];
  }
}

function NextRuns({ cron, timeZone }: { cron: string; timeZone: string }): ReactNode {
  const clock = clockIn(timeZone);
  if (!clock) return t("That is no time zone. Europe/Berlin is one.");
  const times = nextTimes(cron, timeZone);
  if (times.length === 0) return t("This schedule is incomplete, or never due.");
  return (
    <>
      <p className="font-medium text-ink">{t("Next runs")}</p>
      <ul aria-label={t("Next runs")} className="tabular-nums">
        {times.map((time) => (
          <li key={time}>{clock.format(time)}</li>
        ))}
      </ul>
    </>
  );
}

function ScheduleFields({ form: { schedule, timeZone }, edit }: FormProps): ReactNode {
  const zones = useId();
  const { repeat } = schedule;
  const set = (change: Partial<Schedule>): void => edit({ schedule: { ...schedule, ...change } });
  return (
    <>
      <div className="flex flex-wrap gap-x-3 gap-y-4">
        <ChoiceField
          label={t("Repeat")}
          options={REPEATS}
          value={repeat}
          onValue={(chosen) => set({ repeat: chosen, cron: cronOf(schedule) })}
        />
        {repeat === "weekly" && (
          <ChoiceField
            label={t("Day of the week")}
            options={WEEKDAYS}
            value={schedule.weekday}
            onValue={(weekday) => set({ weekday })}
          />
        )}
      </div>
      <div className="grid grid-cols-2 gap-3">
        {repeat === "cron" && (
          <Field
            required
            label={t("Cron expression")}
            hint={t("Minute, hour, day, month, weekday.")}
            className="font-mono text-xs"
            value={schedule.cron}
            onValue={(cron) => set({ cron })}
          />
        )}
        {repeat === "hourly" && (
          <Field
            required
            label={t("Minutes past the hour")}
            inputMode="numeric"
            value={schedule.minute}
            onValue={(minute) => set({ minute })}
          />
        )}
        {repeat !== "cron" && repeat !== "hourly" && (
          <Field
            required
            type="time"
            label={t("Time of day")}
            value={schedule.time}
            onValue={(time) => set({ time })}
          />
        )}
        <Field
          required
          label={t("Time zone")}
          list={zones}
          value={timeZone}
          onValue={(typed) => edit({ timeZone: typed.trim() })}
        />
        <datalist id={zones}>{ZONES}</datalist>
      </div>
      <div role="status" className="min-h-21 rounded-lg bg-sunken p-2.5 text-xs text-soft">
        <NextRuns cron={cronOf(schedule)} timeZone={timeZone} />
      </div>
    </>
  );
}

function WebhookFields(): ReactNode {
  return <p className="text-soft">{t("Each signed request to its URL starts a run. Codex gets the body as data.")}</p>;
}

function ForgeFields({ form, edit }: FormProps): ReactNode {
  return (
    <>
      <p className="text-soft">
        {t("Linked members write “@slipway review”, or any other request, in the environment's first repository.")}
      </p>
      <Choice
        label={t("Review pull requests when they open")}
        hint={t("Those of linked members. A draft is reviewed once it is ready.")}
        checked={form.reviewsOnOpening}
        onChange={(reviewsOnOpening) => edit({ reviewsOnOpening })}
      />
      <Field
        label={LABELS.followUps}
        hint={t("How often failed CI, or a member's review, may start a run without a mention.")}
        inputMode="numeric"
        value={form.followUps}
        onValue={(followUps) => edit({ followUps })}
      />
    </>
  );
}

function LinearFields({ form, edit }: FormProps): ReactNode {
  return (
    <>
      <p className="text-soft">
        {t("Linked members delegate an issue to the team's Linear app, or mention it in one.")}
      </p>
      <Field
        label={t("Key of a team in Linear")}
        placeholder="ENG"
        hint={t("Without one it answers for every team that has no automation of its own.")}
        value={form.linearTeam}
        onValue={(linearTeam) => edit({ linearTeam })}
      />
    </>
  );
}

const FIELDS: Record<Form["kind"], (props: FormProps) => ReactNode> = {
  schedule: ScheduleFields,
  webhook: WebhookFields,
  forge: ForgeFields,
  linear: LinearFields,
};

export function TriggerFields({ form, edit }: FormProps): ReactNode {
  const Fields = FIELDS[form.kind];
  const mayChoose = useIsAdmin() || !isAsked(form.kind);
  return (
    <>
      <Segments
        label={t("Trigger")}
        options={[
          ["schedule", t("On a schedule")],
          ["webhook", t("By a webhook")],
          ["forge", t("In a forge")],
          ["linear", t("In Linear")],
        ]}
        value={form.kind}
        onValue={(kind) => edit({ kind })}
      />
      {mayChoose ? (
        <Fields form={form} edit={edit} />
      ) : (
        <Caution>{t("Only an admin can choose this trigger.")}</Caution>
      )}
    </>
  );
}
