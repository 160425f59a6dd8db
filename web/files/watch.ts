import { useEffect, useState, useSyncExternalStore } from "react";
import type { Problem } from "../../protocol/errors.ts";
import type { WatchMessage, WatchNotice } from "../../protocol/files.ts";
import { followChannel } from "../../protocol/follow-channel.ts";
import { limits } from "../../protocol/limits.ts";
import { client } from "../sync/client.ts";
import { watchSocket } from "../sync/sockets.ts";
import { type Disk, rereadDirectories, rereadPaths } from "./disk.ts";

const RETRY_MS = 5000;

type Watcher = { watch(directories: string[]): void; close(): void };

/** Reads again whatever changes in the watched directories, and whatever may have changed while they were not. */
function openWatcher(disk: Disk, onProblem: (problem: Problem | undefined) => void): Watcher {
  let wanted: string[] = [];
  let watched: string[] = [];
  /** One question at a time, since the runner answers only the newest of several. */
  let asked: string[] | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let channel = connect();

  function ask(): void {
    if (asked || wanted === watched) return;
    asked = wanted;
    channel.send({ type: "watch", directories: wanted });
  }

  function hear(notice: WatchNotice): void {
    if (notice.type === "changed") return void rereadPaths(disk, notice.paths ?? [""]);
    const earlier = watched;
    watched = asked ?? wanted;
    asked = undefined;
    ask();
    const added = watched.filter((directory) => !earlier.includes(directory));
    void rereadDirectories(disk, added);
    onProblem(undefined);
  }

  function connect(): { send(message: WatchMessage): void; close(): void } {
    const follower = followChannel<WatchNotice, WatchMessage>({
      url: client.url("GET /teams/:team/tasks/:task/files/socket", disk),
      onMessage: hear,
      onStatus(connected) {
        watched = [];
        asked = undefined;
        if (connected) ask();
      },
      onEnd(problem) {
        onProblem(problem);
        retry = setTimeout(() => {
          channel.close();
          channel = connect();
        }, RETRY_MS);
      },
    });
    return { send: follower.send, close: watchSocket(follower) };
  }

  return {
    watch(directories) {
      wanted = directories.slice(0, limits.watchedDirectories);
      ask();
    },
    close() {
      clearTimeout(retry);
      channel.close();
    },
  };
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** Keeps what is shown of these directories up to date, the first ones if they are too many. Gives what stops it. */
export function useWatch(disk: Disk, directories: string[], enabled: boolean): Problem | undefined {
  // An open socket keeps the task awake, which a page that nobody sees must not do.
  const isOn = useSyncExternalStore(onVisibilityChange, () => !document.hidden) && enabled;
  const [problem, setProblem] = useState<Problem>();
  const [watcher, setWatcher] = useState<Watcher>();
  useEffect(() => {
    if (!isOn) return undefined;
    const opened = openWatcher(disk, setProblem);
    setWatcher(opened);
    return opened.close;
  }, [disk, isOn]);
  const list = [...new Set(directories)].join("\0");
  useEffect(() => watcher?.watch(list.split("\0")), [watcher, list]);
  return isOn ? problem : undefined;
}
