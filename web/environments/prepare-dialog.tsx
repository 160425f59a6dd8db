import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { useLocation } from "wouter";
import type { Build, Environment } from "../../protocol/environments.ts";
import { t } from "../language/text.ts";
import { client, randomKey } from "../sync/client.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { taskHref } from "../tasks/addresses.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { BuildLog } from "./build-log.tsx";

type Props = { environment: Environment; onClose(): void };

/** Shows the clone that Codex will work in, and moves on to the conversation once that exists. */
function Cloning({ build, onClose }: { build: Build; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const [hasEnded, setEnded] = useState(false);
  const { data } = useRead(
    "GET /teams/:team/builds/:build",
    { team: useTeam(), build: build.id },
    { enabled: hasEnded },
  );
  const task = hasEnded && data?.status === "succeeded" && data.task;
  useEffect(() => {
    if (task) navigate(taskHref(task));
  }, [task, navigate]);
  return (
    <Dialog title={t("Prepare with Codex")} onClose={onClose}>
      <BuildLog build={build} className="h-40" onEnd={() => setEnded(true)} />
      <div className="flex justify-end">
        <Button onClick={onClose}>{t("Close")}</Button>
      </div>
    </Dialog>
  );
}

export function PrepareDialog({ environment, onClose }: Props): ReactNode {
  const team = useTeam();
  const [wishes, setWishes] = useState("");
  const [idempotencyKey] = useState(randomKey);
  const input = { team, environment: environment.name, idempotencyKey, body: { prompt: wishes.trim() || undefined } };
  const start = useMutation({
    mutationFn: () => client.call("POST /teams/:team/environments/:environment/preparations", input),
  });
  if (start.data) return <Cloning build={start.data} onClose={onClose} />;
  return (
    <FormDialog
      title={t("Prepare with Codex")}
      action={t("Start")}
      progress={start}
      onSubmit={start.mutate}
      onClose={onClose}
    >
      <p>
        {t(
          "Codex reads the repository, installs what it declares and runs its tests. It asks you if it lacks a secret or a host. A clean build then proves its script, and you decide whether to publish it.",
        )}
      </p>
      <Field
        label={t("What Codex should know")}
        hint={t("Optional.")}
        multiline="prose"
        value={wishes}
        onValue={setWishes}
      />
    </FormDialog>
  );
}
