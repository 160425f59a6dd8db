import { useMutation } from "@tanstack/react-query";
import { SquareTerminal, X } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import type { LiveBuild } from "../../protocol/environments.ts";
import { deferred } from "../frame/deferred.tsx";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useSession, useTeam } from "../sync/session.ts";
import type View from "../terminals/terminal-view.tsx";
import { Button } from "../ui/button.tsx";
import { Sheet } from "../ui/sheet.tsx";

const TerminalView = deferred<ComponentProps<typeof View>>(() => import("../terminals/terminal-view.tsx"));

export function CancelButton({ build }: { build: string }): ReactNode {
  const team = useTeam();
  const cancel = useMutation({
    mutationFn: () => client.call("POST /teams/:team/builds/:build/cancel", { team, build }),
  });
  return (
    <Button
      look="quiet"
      className="-mr-2"
      title={cancel.error?.message}
      busy={cancel.isPending}
      onClick={() => cancel.mutate()}
    >
      {cancel.error ? t("Try again") : t("Cancel the build")}
    </Button>
  );
}

export function ShellButton({ build }: { build: LiveBuild }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { team, account } = useSession();
  const isAnothers = build.startedBy && build.startedBy.id !== account.id;
  const refusal = isAnothers ? t("Only the person who started a build can open a terminal in it.") : undefined;
  const url = client.url("GET /teams/:team/builds/:build/terminal/socket", { team: team.id, build: build.id });
  const title = t("Terminal in build {number}", { number: build.number });
  const close = (): void => setOpen(false);
  return (
    <>
      <Button icon={SquareTerminal} refusal={refusal} onClick={() => setOpen(true)}>
        {t("Open a terminal")}
      </Button>
      {isOpen && (
        <Sheet label={title} side="bottom" onClose={close}>
          <div className="flex shrink-0 items-center gap-3 border-b py-1 pr-1 pl-3">
            <div className="min-w-0 flex-1">
              <h2 className="font-medium">{title}</h2>
              <p className="text-xs text-soft">
                {t("The files as setup left them. Its secrets and exports are not set, and nothing is kept.")}
              </p>
            </div>
            <Button look="quiet" icon={X} label={t("Close")} onClick={close} />
          </div>
          <TerminalView
            url={url}
            terminal={{ exit: null }}
            readsAloud={false}
            onScreen={(screen) => screen?.focus()}
            onLeave={close}
          />
        </Sheet>
      )}
    </>
  );
}
