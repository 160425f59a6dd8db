import type { ReactNode } from "react";
import { useSearchParams } from "wouter";
import { t } from "../language/text.ts";
import { POOL_NAMES } from "../runners/pools.ts";
import { ChoiceField } from "../ui/choice-field.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Field } from "../ui/field.tsx";
import type { PlacementForm } from "./placement-form.ts";

type Props = { form: PlacementForm; edit(change: Partial<PlacementForm>): void };

const POOLS: { value: PlacementForm["pool"]; name: string }[] = [
  { value: "", name: t("Default") },
  { value: "team", name: POOL_NAMES.team },
  { value: "shared", name: POOL_NAMES.shared },
];

const LIMITS = [
  { part: "memory", label: t("Memory"), inputMode: "text" },
  { part: "cpus", label: t("CPUs"), inputMode: "decimal" },
  { part: "processes", label: t("Processes"), inputMode: "numeric" },
  { part: "disk", label: t("Disk"), inputMode: "text" },
] as const;

const bringIntoView = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: "center" });

function LimitFields({ form, edit, isSought }: Props & { isSought: boolean }): ReactNode {
  return (
    <fieldset ref={isSought ? bringIntoView : undefined} className="@container min-w-0">
      <legend className="font-medium">{t("Limits")}</legend>
      <p className="text-xs text-soft">
        {t("For each task, check and build. Sizes are such as 512M or 4G. Limits need a container runner.")}
      </p>
      <div className="mt-1.5 grid grid-cols-2 gap-x-3 gap-y-2 @md:grid-cols-4 [&_label]:font-normal">
        {LIMITS.map(({ part, ...field }) => (
          <Field
            key={part}
            {...field}
            placeholder={t("Default")}
            value={form[part]}
            onValue={(text) => edit({ [part]: text })}
          />
        ))}
      </div>
    </fieldset>
  );
}

export function PlacementFields({ form, edit }: Props): ReactNode {
  // A turn that met a limit links here.
  const isSought = useSearchParams()[0].has("limits");
  const isUsed = [form.image, form.pool, form.runnerLabels, ...LIMITS.map(({ part }) => form[part])].some(Boolean);
  return (
    <Disclosure summary={t("Advanced: image, limits and runners")} initiallyOpen={isUsed || isSought}>
      <div className="mt-2 flex flex-col gap-5">
        <Field
          label={t("Base image")}
          hint={t("An OCI image. It needs a container runner, where setup can install system packages.")}
          placeholder={t("The runner's default")}
          value={form.image}
          onValue={(image) => edit({ image })}
        />
        <LimitFields form={form} edit={edit} isSought={isSought} />
        <ChoiceField
          label={t("Pool")}
          hint={t("The default is the team's own runners if it has any, and otherwise the shared ones.")}
          options={POOLS}
          value={form.pool}
          onValue={(pool) => edit({ pool })}
        />
        <Field
          label={t("Runner labels")}
          hint={t("Separated by commas. Only runners that have them all get its work.")}
          placeholder="gpu, region=eu"
          value={form.runnerLabels}
          onValue={(runnerLabels) => edit({ runnerLabels })}
        />
      </div>
    </Disclosure>
  );
}
