import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { FormDialog } from "../ui/dialog.tsx";
import { Input } from "../ui/field.tsx";

const LONGEST_NAME = 200;

type Props = {
  title: string;
  label: string;
  action: string;
  initial: string;
  hint?: string;
  save(name: string): Promise<unknown>;
  onClose(): void;
};

/** Asks for one name. */
export function NameDialog({ label, initial, hint, save, ...dialog }: Props): ReactNode {
  const [name, setName] = useState(initial);
  const saving = useMutation({ mutationFn: save, onSuccess: dialog.onClose });
  return (
    <FormDialog {...dialog} progress={saving} onSubmit={() => saving.mutate(name)}>
      {hint && <p className="-mt-2 text-soft">{hint}</p>}
      <Input
        required
        maxLength={LONGEST_NAME}
        aria-label={label}
        placeholder={label}
        value={name}
        onFocus={(event) => event.target.select()}
        onChange={(event) => setName(event.target.value)}
      />
    </FormDialog>
  );
}
