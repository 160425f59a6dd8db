import type { ComponentProps, ReactNode } from "react";

/** A row with a radio button or a checkbox. */
export function PersonChoice({ children, ...input }: ComponentProps<"input">): ReactNode {
  return (
    <label className="flex min-h-control items-center gap-2.5 rounded-md px-2 has-enabled:cursor-pointer has-enabled:hover:bg-hover">
      <input {...input} className="size-3.5 shrink-0 accent-action outline-offset-2" />
      <span className="min-w-0 wrap-anywhere">{children}</span>
    </label>
  );
}
