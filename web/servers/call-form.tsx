import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ServerCall, ServerResult, ServerTool } from "../../protocol/inspection.ts";
import { useViewpoint } from "../extensions/place.tsx";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { SLOW_ANSWER_MS, withDeadline } from "../sync/commands.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Form } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { StatusText } from "../ui/status.tsx";
import { ArgumentFields } from "./argument-fields.tsx";
import { argumentsIn, entryOf, membersIn } from "./arguments.ts";
import { Content, Values } from "./content.tsx";
import { readSchema } from "./schema.ts";

function Result({ content, structuredContent, isError }: ServerResult): ReactNode {
  // For older clients, a server repeats its structured content as text.
  const repeated = JSON.stringify(structuredContent);
  return (
    <div className="flex min-w-0 flex-col gap-2">
      <p role="status">
        <StatusText
          tone={isError ? "bad" : "good"}
          label={isError ? t("The tool reports an error") : t("The tool's answer")}
        />
      </p>
      <Content parts={content.filter(({ text }) => text === undefined || text !== repeated)} />
      {structuredContent !== undefined && structuredContent !== null && <Values values={structuredContent} />}
    </div>
  );
}

export function CallForm({ server, tool }: { server: string; tool: ServerTool }): ReactNode {
  const { team, inspected } = useViewpoint();
  const [members] = useState(() => membersIn(readSchema(tool.inputSchema)));
  const [entries, setEntries] = useState(() => members.map(({ control }) => entryOf(control)));
  const [fault, setFault] = useState<Error | null>(null);
  const [unconfirmed, setUnconfirmed] = useState<ServerCall["arguments"]>();
  const call = useMutation({
    mutationFn(given: ServerCall["arguments"]) {
      const input = { team, query: inspected, body: { server, tool: tool.name, arguments: given } };
      return withDeadline(
        (signal) => client.call("POST /teams/:team/inspection/tool-calls", { ...input, signal }),
        SLOW_ANSWER_MS,
      );
    },
  });

  function submit(): void {
    call.reset();
    try {
      const given = argumentsIn(members, entries);
      setFault(null);
      if (tool.readOnly) call.mutate(given);
      else setUnconfirmed(given);
    } catch (error) {
      if (error instanceof Error) setFault(error);
    }
  }

  return (
    <div className="flex flex-col gap-3 py-1.5">
      <Form onSubmit={submit}>
        <ArgumentFields members={members} entries={entries} onEntries={setEntries} />
        <Button type="submit" icon={Play} busy={call.isPending} className="self-start">
          {t("Call @tool")}
        </Button>
      </Form>
      <ErrorNote error={fault ?? call.error} />
      {call.data && <Result {...call.data} />}
      {unconfirmed && (
        <FormDialog
          title={t("Call {name}?", { name: tool.name })}
          action={t("Call @tool")}
          onSubmit={() => {
            setUnconfirmed(undefined);
            call.mutate(unconfirmed);
          }}
          onClose={() => setUnconfirmed(undefined)}
        >
          <p className="wrap-anywhere">
            {t("{server} does not mark this tool as read-only, so the call may have real effects.", { server })}
          </p>
          <Values values={unconfirmed} />
        </FormDialog>
      )}
    </div>
  );
}
