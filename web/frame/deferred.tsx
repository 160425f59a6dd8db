import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { Loading } from "../ui/placeholder.tsx";

/** A component whose code loads on first use. React's own `lazy` would hold it behind its fallback for 300 ms. */
export function deferred<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): ComponentType<Props> {
  let loaded: ComponentType<Props> | undefined;

  // biome-ignore lint/correctness/noComponentHookFactories: called once for each view, at the top of a module
  return function Deferred(props: Props): ReactNode {
    const [{ View, error }, settle] = useState<{ View?: ComponentType<Props>; error?: unknown }>({ View: loaded });
    useEffect(() => {
      if (View) return;
      load().then(
        (module) => {
          loaded = module.default;
          settle({ View: loaded });
        },
        (cause: unknown) => settle({ error: cause }),
      );
    }, [View]);
    if (error) throw error;
    return View ? <View {...props} /> : <Loading />;
  };
}
