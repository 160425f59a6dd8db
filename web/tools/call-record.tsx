import type { ReactNode } from "react";
import type { ToolCall } from "../../protocol/tool-calls.ts";
import { Answer, parsed } from "../conversation/items/answer.tsx";
import { Fields } from "../conversation/items/generic.tsx";
import { t } from "../language/text.ts";
import { Fact } from "../ui/fact.tsx";
import { StatusText } from "../ui/status.tsx";
import { OUTCOMES } from "./calls.ts";

/** All that the log has of a call. */
export function CallRecord({ call }: { call: ToolCall }): ReactNode {
  const { key, status, output, settledBy } = call;
  return (
    <dl className="grid grid-cols-2 gap-x-4 gap-y-2 text-ink">
      <Fact name={t("Outcome")}>
        <StatusText {...OUTCOMES[status]} />
        {settledBy && <p className="text-xs text-soft">{t("Settled by {name}", { name: settledBy.name })}</p>}
      </Fact>
      <Fact name={t("Idempotency key")}>
        <code className="text-xs">{key}</code>
      </Fact>
      {call.arguments !== "{}" && (
        <Fact wide name={t("Arguments")}>
          <Fields values={parsed(call.arguments) ?? { input: call.arguments }} />
        </Fact>
      )}
      {output && (
        <Fact wide name={t("Result @call")}>
          <Answer label={t("Output of {command}", { command: `${call.tool} ${key}` })} text={output} />
        </Fact>
      )}
    </dl>
  );
}
