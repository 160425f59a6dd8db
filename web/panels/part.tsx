import type { ReactNode } from "react";

/** The scrolling body of a panel that is made of parts. */
export function Parts({ children }: { children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div tabIndex={0} className="relative min-h-0 flex-1 divide-y overflow-y-auto wrap-anywhere">
      {children}
    </div>
  );
}

export function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="flex flex-col gap-2 p-4">
      <h2 className="text-xs font-medium text-soft">{title}</h2>
      {children}
    </section>
  );
}
