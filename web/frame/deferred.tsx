import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { Loading } from "../ui/placeholder.tsx";

export type Deferred<Props> = ComponentType<Props> & {
  /** Fetches the code ahead of its use. A failure is left for the use to report. */
  preload(): void;
};

/** A component whose code loads on first use. React's own `lazy` would hold it behind its fallback for 300 ms. */
export function deferred<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  meanwhile: ReactNode = <Loading />,
): Deferred<Props> {
  let loaded: ComponentType<Props> | undefined;

  async function fetchView(): Promise<ComponentType<Props>> {
    loaded ??= (await load()).default;
    return loaded;
  }

  // biome-ignore lint/correctness/noComponentHookFactories: called once for each view, at the top of a module
  function DeferredView(props: Props): ReactNode {
    const [{ View, error }, settle] = useState<{ View?: ComponentType<Props>; error?: unknown }>({ View: loaded });
    useEffect(() => {
      if (View) return;
      fetchView().then(
        // Otherwise it is shown before it has subscribed to its stores, and a field loses what is typed meanwhile.
        (view) => flushSync(() => settle({ View: view })),
        (cause: unknown) => settle({ error: cause }),
      );
    }, [View]);
    if (error) throw error;
    return View ? <View {...props} /> : meanwhile;
  }

  return Object.assign(DeferredView, { preload: () => void fetchView().catch(() => undefined) });
}
