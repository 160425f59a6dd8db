import { type ComponentType, type ReactNode, useEffect } from "react";
import { createStore, useStore } from "../sync/store.ts";
import { Loading } from "../ui/placeholder.tsx";

export type Deferred<Props> = ((props: Props) => ReactNode) & { preload(): void };

/** A component whose code loads on first use. React's own `lazy` would hold it behind its fallback for 300 ms. */
export function deferred<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): Deferred<Props> {
  const store = createStore<{ View?: ComponentType<Props>; error?: unknown }>({});

  function preload(): void {
    if (store.get().View) return;
    load().then(
      (module) => store.set({ View: module.default }),
      (error: unknown) => store.set({ error }),
    );
  }

  // biome-ignore lint/correctness/noComponentHookFactories: called once for each view, at the top of a module
  function Placeholder(props: Props): ReactNode {
    const { View, error } = useStore(store);
    useEffect(preload, []);
    if (error) throw error;
    return View ? <View {...props} /> : <Loading />;
  }

  return Object.assign(Placeholder, { preload });
}
