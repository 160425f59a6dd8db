import { useEffect, useState } from "react";
import { savedStores } from "../sync/saved.ts";

/** The ids of the devices that this browser uses. An empty one leaves the choice to the system. */
export const chosenDevices = savedStores("devices", { audioinput: "", audiooutput: "" })("voice");

export type DeviceKind = keyof ReturnType<typeof chosenDevices.get>;

export const canChooseSpeaker = (): boolean => "setSinkId" in HTMLMediaElement.prototype;

/** Calls `listener` whenever another device of this kind is chosen, until the returned function is called. */
export function onChosen(kind: DeviceKind, listener: () => void): () => void {
  let known = chosenDevices.get()[kind];
  return chosenDevices.subscribe(() => {
    const earlier = known;
    known = chosenDevices.get()[kind];
    if (known !== earlier) listener();
  });
}

/** A browser names no device until the page may use a microphone, so the function lists them again. */
export function useDevices(): [MediaDeviceInfo[] | undefined, () => Promise<void>] {
  const [devices, setDevices] = useState<MediaDeviceInfo[]>();
  const [list] = useState(() => async () => {
    const all = await navigator.mediaDevices.enumerateDevices();
    setDevices(all.filter(({ label, kind }) => label !== "" && kind !== "videoinput"));
  });
  useEffect(() => {
    void list();
    navigator.mediaDevices.addEventListener("devicechange", list);
    return () => navigator.mediaDevices.removeEventListener("devicechange", list);
  }, [list]);
  return [devices, list];
}
