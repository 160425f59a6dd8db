import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";

type EditableRowsProps<Row> = {
  add: string;
  remove(number: number): string;
  legend: string;
  hint: string;
  rows: Row[];
  blank: Row;
  onChange(rows: Row[]): void;
  /** Beside the button that adds a row. */
  actions?: ReactNode;
  children(row: Row, number: number, replace: (row: Row) => void): ReactNode;
};

export function EditableRows<Row>(props: EditableRowsProps<Row>): ReactNode {
  const { add, remove, legend, hint, rows, blank, onChange, actions, children } = props;
  return (
    <fieldset className="flex min-w-0 flex-col items-start gap-1.5">
      <legend className="font-medium">{legend}</legend>
      <p className="text-xs text-soft">{hint}</p>
      {rows.map((row, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row has no identity but its place
        <div key={index} className="flex w-full items-start gap-1.5">
          {children(row, index + 1, (next) => onChange(rows.with(index, next)))}
          <Button look="quiet" icon={X} label={remove(index + 1)} onClick={() => onChange(rows.toSpliced(index, 1))} />
        </div>
      ))}
      <div className="flex flex-wrap gap-1.5">
        <Button icon={Plus} onClick={() => onChange([...rows, blank])}>
          {add}
        </Button>
        {actions}
      </div>
    </fieldset>
  );
}
