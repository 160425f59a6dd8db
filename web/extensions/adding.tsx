import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { EXAMPLES } from "../../protocol/examples.ts";
import type { Extension } from "../../protocol/extensions.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { Button } from "../ui/button.tsx";
import { Actions } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { useExtensionChange } from "./extensions.ts";
import { useViewpoint } from "./place.tsx";

type AddingProps = {
  label: string;
  exampleLabel: string;
  example: (typeof EXAMPLES)[keyof typeof EXAMPLES];
  /** Those of the example's kind. */
  stored: Extension[];
  onAdd(): void;
};

/** The buttons that add a tool or a hook to the chosen place: one's own, or the example. */
export function Adding({ label, exampleLabel, example, stored, onAdd }: AddingProps): ReactNode {
  const { team, place, refusalFor } = useViewpoint();
  const refusal = refusalFor(place.scope);
  const addition = useExtensionChange((signal) =>
    client.call("POST /teams/:team/extensions", { team, query: place, body: { ...example, version: 0 }, signal }),
  );
  const hasExample = stored.some(({ name, scope }) => name === example.name && scope === place.scope);
  const reach = place.scope === "personal" && t("Personal ones reach only your private tasks.");
  return (
    <>
      <Actions remark={refusal ?? reach}>
        <Button icon={Plus} refusal={refusal} onClick={onAdd}>
          {label}
        </Button>
        {!hasExample && (
          <Button look="quiet" refusal={refusal} busy={addition.isPending} onClick={() => addition.mutate()}>
            {exampleLabel}
          </Button>
        )}
      </Actions>
      <ErrorNote error={addition.error} />
    </>
  );
}
