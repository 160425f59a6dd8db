import { type RefCallback, useCallback, useState } from "react";

/** Whether the element that gets the ref is on screen. */
export function useInView(): [RefCallback<Element>, boolean] {
  const [inView, setInView] = useState(false);
  const ref = useCallback((element: Element | null) => {
    if (!element) return undefined;
    const observer = new IntersectionObserver((entries) => setInView(entries.at(-1)?.isIntersecting ?? false));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, inView];
}
