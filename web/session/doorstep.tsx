import type { ReactNode } from "react";

/** A page outside the frame. */
export function Doorstep({ title, children }: { title?: string; children: ReactNode }): ReactNode {
  return (
    <main className="flex h-full overflow-y-auto p-6">
      <div className="m-auto flex w-full max-w-sm flex-col gap-4 text-center wrap-anywhere">
        {title && (
          <>
            <img src="/icon.svg" alt="" className="mx-auto size-10" />
            <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
          </>
        )}
        {children}
      </div>
    </main>
  );
}
