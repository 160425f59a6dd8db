import type { ReactNode } from "react";

export function Form({ onSubmit, children }: { onSubmit(): void; children: ReactNode }): ReactNode {
  return (
    <form
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}

/** A row of buttons, and a remark such as why one is disabled. */
export function Actions({ remark, children }: { remark?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-2">
      {children}
      <span role="status" className="ml-1 flex text-xs text-soft">
        {remark}
      </span>
    </div>
  );
}
