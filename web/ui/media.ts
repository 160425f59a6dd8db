import { useSyncExternalStore } from "react";

function mediaHook(query: string): () => boolean {
  const media = matchMedia(query);
  function subscribe(listener: () => void): () => void {
    media.addEventListener("change", listener);
    return () => media.removeEventListener("change", listener);
  }
  return () => useSyncExternalStore(subscribe, () => media.matches);
}

export const useRoomForSidebar = mediaHook("(width >= 48rem)");
export const useRoomForPanel = mediaHook("(width >= 70rem)");
export const useTouch = mediaHook("(pointer: coarse)");
