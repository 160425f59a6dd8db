import {
  Accessibility,
  CircleStop,
  ClipboardCopy,
  ClipboardPaste,
  Plus,
  SlidersHorizontal,
  SquareTerminal,
  X,
} from "lucide-react";
import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { limits } from "../../protocol/limits.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { Terminal } from "../../protocol/terminals.ts";
import { copyOrThrow } from "../conversation/sharing.ts";
import { Waiting } from "../files/waiting.tsx";
import { deferred } from "../frame/deferred.tsx";
import { t } from "../language/text.ts";
import { useActions } from "../palette/actions.ts";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { savedStores } from "../sync/saved.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { type Errands, useErrands } from "../tasks/errands.tsx";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { Keycaps } from "../ui/keycaps.tsx";
import { Menu, type MenuItem } from "../ui/menu.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Badge, StatusIcon } from "../ui/status.tsx";
import { type Tab, Tabs } from "../ui/tabs.tsx";
import { nameOfTerminal, SANDBOXES, statusOfExit } from "./describe.ts";
import type { TerminalWish } from "./new-terminal.ts";
import type { Screen } from "./screen.ts";
import { TerminalDialog } from "./terminal-dialog.tsx";
import { shellWanted } from "./wanted.ts";

const TerminalView = deferred(() => import("./terminal-view.tsx"));

const choiceOf = savedStores<{ id?: string }>("terminal", {});
const preferences = savedStores("terminal-view", { readsAloud: false })("device");

function refusalToStart({ archived, base, terminals }: Task): string | undefined {
  if (archived) return t("Restore the task to open a terminal.");
  if (!base) return t("The task has no workspace yet.");
  if (terminals.filter(({ exit }) => !exit).length < limits.terminals) return undefined;
  return t("A task can have {count} terminals running. Stop one first.", { count: limits.terminals });
}

function tabOf(terminal: Terminal, _: number, all: Terminal[]): Tab<string> {
  const { id, directory, sandbox, exit, createdBy } = terminal;
  const name = nameOfTerminal(terminal, all);
  const limit = sandbox !== "danger-full-access" && <Badge>{SANDBOXES[sandbox].name}</Badge>;
  const badge = exit ? <StatusIcon {...statusOfExit(exit)} /> : limit;
  return { id, name, badge, icon: SquareTerminal, title: [name, directory, createdBy.name].join(" · ") };
}

function clipboardItems(screen: Screen, { run }: Errands): MenuItem[] {
  const refusal = navigator.clipboard ? undefined : t("The browser allows this only over https.");
  return [
    { label: t("Copy the output"), icon: ClipboardCopy, act: () => run(copyOrThrow(screen.text()), t("Copied")) },
    { label: t("Paste"), icon: ClipboardPaste, refusal, act: () => run(screen.paste()) },
  ];
}

function Pane({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  const team = useTeam();
  const id = useId();
  const [errands, notices] = useErrands();
  const bar = useRef<HTMLDivElement>(null);
  const choice = choiceOf(task.id);
  const chosen = useStore(choice).id;
  const { readsAloud } = useStore(preferences);
  const current = task.terminals.find((terminal) => terminal.id === chosen) ?? task.terminals.at(-1);
  /** A terminal connects when it is first shown, and then stays as it is behind the others. */
  const [screens, setScreens] = useState<Record<string, Screen | undefined>>({});
  const screen = current && screens[current.id];
  const [toFocus, setToFocus] = useState<string>();
  const [customises, setCustomises] = useState(false);

  const starting = useCommand(task.id, async (envelope, body: TerminalWish) => {
    const started = await client.call("POST /teams/:team/tasks/:task/terminals", { ...envelope, body });
    choice.set({ id: started.id });
    setToFocus(started.id);
  });
  const stopping = useCommand(task.id, (envelope, terminal: string) =>
    client.call("POST /teams/:team/tasks/:task/terminals/:terminal/stop", { ...envelope, terminal }),
  );
  const closing = useCommand(task.id, (envelope, terminal: string) =>
    client.call("DELETE /teams/:team/tasks/:task/terminals/:terminal", { ...envelope, terminal }),
  );
  const refusal = refusalToStart(task);
  const startShell = (): void => starting.mutate({});

  const isWanted = useStore(shellWanted);
  useEffect(() => {
    if (!isWanted || !shellWanted.get()) return;
    shellWanted.set(false);
    if (current) setToFocus(current.id);
    else if (!refusal) startShell();
  });
  useEffect(() => {
    if (!screen || toFocus !== current.id || customises) return;
    screen.focus();
    setToFocus(undefined);
  });

  function select(terminal: string): void {
    choice.set({ id: terminal });
    // The arrow keys stay among the tabs.
    if (!bar.current?.querySelector(":focus-visible")) setToFocus(terminal);
  }

  function customise(isOpen: boolean): void {
    starting.reset();
    setCustomises(isOpen);
  }

  const leave = (): void => bar.current?.querySelector<HTMLElement>("[aria-selected=true]")?.focus();
  const custom = { label: t("New terminal with options"), icon: SlidersHorizontal, refusal };
  useActions(() => [
    { id: "terminal-new", title: t("New terminal"), icon: Plus, refusal, run: startShell },
    { ...custom, id: "terminal-custom", title: custom.label, run: () => customise(true) },
    { id: "terminal-leave", title: t("Leave the terminal"), keys: "Shift+Escape", run: leave },
  ]);

  function vacancy(): ReactNode {
    if (starting.isPending) return <Waiting awake={task.awake} />;
    return (
      <div className="m-auto flex max-w-md flex-col items-center gap-3 p-4 text-center">
        <p className="text-soft">
          {refusal ??
            t(
              "Terminals share the task's files and localhost. They outlive Stop, and end when the task goes to sleep.",
            )}
        </p>
        <Button icon={SquareTerminal} refusal={refusal} onClick={startShell}>
          {t("Open a shell")}
        </Button>
      </div>
    );
  }

  const failed = [stopping, closing, ...(customises ? [] : [starting])].find(({ error }) => error);
  return (
    <div className="group/pane flex size-full min-h-0 flex-1 flex-col">
      <div ref={bar} className="flex h-10 shrink-0 items-center gap-0.5 border-b px-1.5 touch:h-12 touch:gap-0">
        {current ? (
          <Tabs
            label={t("Terminals")}
            tabs={task.terminals.map(tabOf)}
            current={current.id}
            controls={`${id}-${current.id}`}
            onSelect={select}
            onClose={closing.mutate}
          />
        ) : (
          <h2 className="px-1.5 font-medium">{t("Terminal")}</h2>
        )}
        <Button
          look="quiet"
          icon={Plus}
          label={t("New terminal")}
          className="mr-auto"
          busy={starting.isPending}
          refusal={refusal}
          onClick={startShell}
        />
        <span className="invisible flex shrink-0 items-center gap-1.5 px-2 text-xs text-soft group-has-[textarea:focus]/pane:visible touch:hidden">
          {t("Leave the terminal")}
          <Keycaps keys="Shift+Escape" />
        </span>
        {current?.exit === null && (
          <Button
            look="quiet"
            icon={CircleStop}
            label={t("Stop the terminal")}
            busy={stopping.isPending}
            onClick={() => stopping.mutate(current.id)}
          />
        )}
        <Menu
          label={t("Terminal actions")}
          items={[
            { ...custom, act: () => customise(true) },
            ...(screen ? clipboardItems(screen, errands) : []),
            {
              label: readsAloud ? t("Turn screen reader mode off") : t("Turn screen reader mode on"),
              icon: Accessibility,
              act: () => preferences.set({ readsAloud: !readsAloud }),
            },
          ]}
        />
        <Button look="quiet" icon={X} label={t("Hide the terminal")} onClick={onClose} />
      </div>
      {failed && (
        <div className="flex shrink-0 items-start gap-1 border-b p-2 *:first:flex-1">
          <ErrorNote error={failed.error} />
          <Button look="quiet" icon={X} label={t("Close")} onClick={failed.reset} />
        </div>
      )}
      <div className="relative flex min-h-0 flex-1 overflow-y-auto">
        {!current && vacancy()}
        {task.terminals
          .filter((terminal) => terminal === current || screens[terminal.id])
          .map((terminal) => (
            <div
              key={terminal.id}
              id={`${id}-${terminal.id}`}
              role="tabpanel"
              aria-label={nameOfTerminal(terminal, task.terminals)}
              className={`absolute inset-0 flex flex-col ${terminal === current ? "" : "invisible"}`}
            >
              <TerminalView
                url={client.url("GET /teams/:team/tasks/:task/terminals/:terminal/socket", {
                  team,
                  task: task.id,
                  terminal: terminal.id,
                })}
                terminal={terminal}
                readsAloud={readsAloud}
                onScreen={(opened) => setScreens((others) => ({ ...others, [terminal.id]: opened }))}
                onLeave={leave}
              />
            </div>
          ))}
      </div>
      {notices}
      {customises && <TerminalDialog task={task} start={starting.mutateAsync} onClose={() => customise(false)} />}
    </div>
  );
}

function NoTerminal({ onClose }: { onClose(): void }): ReactNode {
  // Left standing, the wish would start a shell by itself after a change of role.
  useEffect(() => shellWanted.set(false));
  return (
    <div className="m-auto flex flex-col items-center gap-3 p-4 text-center">
      <p className="text-soft">{t("A viewer has no terminal.")}</p>
      <Button onClick={onClose}>{t("Hide the terminal")}</Button>
    </div>
  );
}

export default function TerminalPane({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  if (useWorkRefusal()) return <NoTerminal onClose={onClose} />;
  return <Pane key={task.id} task={task} onClose={onClose} />;
}
