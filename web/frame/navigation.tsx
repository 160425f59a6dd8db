import { Archive, Box, type LucideIcon, Menu, MessagesSquare, Settings, SquarePen, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useSession } from "../sync/session.ts";
import { createStore, useStore } from "../sync/store.ts";
import { TaskList } from "../tasks/task-list.tsx";
import { Button, buttonClass } from "../ui/button.tsx";
import { useRoomForSidebar } from "../ui/media.ts";
import { Sheet } from "../ui/sheet.tsx";

type Section = { name: string; href: string; paths: RegExp; icon: LucideIcon };

const SECTIONS: Section[] = [
  { name: "Tasks", href: "/", paths: /^\/($|new|tasks|archived|guide)/, icon: MessagesSquare },
  { name: "Environments", href: "/environments", paths: /^\/environments/, icon: Box },
  { name: "Settings", href: "/settings", paths: /^\/settings/, icon: Settings },
];

const sheetOpen = createStore(false);

function SectionLinks({ className, named }: { className: string; named: boolean }): ReactNode {
  const [path] = useLocation();
  return SECTIONS.map(({ name, href, paths, icon: Icon }) => (
    <Link
      key={name}
      href={href}
      aria-label={name}
      aria-current={paths.test(path) && "page"}
      title={name}
      className={`flex flex-col items-center justify-center gap-0.5 rounded-lg text-xs text-soft hover:text-ink aria-[current=page]:bg-selected aria-[current=page]:text-ink ${className}`}
    >
      <Icon className="size-4.5" />
      {named && name}
    </Link>
  ));
}

export function Rail(): ReactNode {
  return (
    <nav aria-label="Sections" className="flex w-13 shrink-0 flex-col items-center gap-1 border-r py-2">
      <span className="mb-1 grid h-bar place-items-center">
        <img src="/icon.svg" alt="Slipway" className="size-6.5" />
      </span>
      <SectionLinks named={false} className="size-9 last:mt-auto touch:size-control" />
    </nav>
  );
}

function TasksPane({ close }: { close?: ReactNode }): ReactNode {
  const { team } = useSession();
  return (
    <>
      <div className="flex h-bar shrink-0 items-center gap-1 pr-2 pl-4">
        <span className="min-w-0 flex-1 truncate font-semibold">{team.name}</span>
        <Link href="/new" className={buttonClass("bar")}>
          <SquarePen className="size-3.5" />
          New task
        </Link>
        {close}
      </div>
      <TaskList />
      <Link href="/archived" className={`${buttonClass("quiet")} mx-2 mb-2 justify-start font-normal`}>
        <Archive className="size-3.5" />
        Archived
      </Link>
    </>
  );
}

export function Sidebar(): ReactNode {
  return (
    <nav aria-label="Tasks" className="flex w-60 shrink-0 flex-col pt-2 xl:w-70">
      <TasksPane />
    </nav>
  );
}

/** The rail and the sidebar of a phone. */
export function NavigationSheet(): ReactNode {
  const close = (): void => sheetOpen.set(false);
  if (!useStore(sheetOpen)) return null;
  return (
    <Sheet label="Menu" side="left" onClose={close}>
      <div className="contents" onClickCapture={({ target }) => leadsAway(target) && setTimeout(close)}>
        <nav aria-label="Tasks" className="flex min-h-0 flex-1 flex-col">
          <TasksPane close={<Button look="quiet" icon={X} label="Close the menu" onClick={close} />} />
        </nav>
        <nav aria-label="Sections" className="flex gap-1 border-t p-2">
          <SectionLinks named className="h-13 flex-1" />
        </nav>
      </div>
    </Sheet>
  );
}

function leadsAway(target: EventTarget): boolean {
  return target instanceof Element && target.closest("a") !== null;
}

export function MenuButton(): ReactNode {
  if (useRoomForSidebar()) return null;
  return <Button look="quiet" icon={Menu} label="Menu" className="*:size-5" onClick={() => sheetOpen.set(true)} />;
}
