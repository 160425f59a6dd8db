import { ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";
import { t } from "../language/text.ts";
import type { Opened } from "../session/team-menu.tsx";
import { useSession } from "../sync/session.ts";
import { deferred } from "./deferred.tsx";

const TeamMenu = deferred(() => import("../session/team-menu.tsx"), null);

const MENU = "team-menu";

/** `onLeave` is called when the menu leads to another page. */
export function TeamSwitcher({ onLeave }: { onLeave?(): void }): ReactNode {
  const { name } = useSession().team;
  const [opened, setOpened] = useState<Opened>();
  return (
    <div className="min-w-0 flex-1">
      <button
        type="button"
        aria-label={t("Team: {name}", { name })}
        aria-expanded={opened !== undefined}
        popoverTarget={MENU}
        onClick={(event) => {
          event.preventDefault();
          setOpened(opened ? undefined : event.currentTarget);
        }}
        className="flex h-control max-w-full items-center gap-1 rounded-md px-2 font-semibold hover:bg-hover"
      >
        <span className="truncate">{name}</span>
        <ChevronDown className="size-3.5 text-soft" />
      </button>
      {opened && <TeamMenu id={MENU} opened={opened} onOpen={setOpened} onLeave={onLeave} />}
    </div>
  );
}
