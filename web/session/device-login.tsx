import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Account } from "../../protocol/accounts.ts";
import type { ResponseOf } from "../../protocol/api.ts";
import { rich } from "../language/rich.tsx";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { withDeadline } from "../sync/commands.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Caution } from "../ui/caution.tsx";
import { Field } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Ago } from "../ui/time.tsx";
import { Doorstep } from "./doorstep.tsx";
import { SignedInAs } from "./sign-out.tsx";

type DecisionProps = { account: Account; code: string; device: ResponseOf<"GET /account/logins/:code"> };

function Decision({ account, code, device }: DecisionProps): ReactNode {
  const deciding = useMutation({
    mutationFn: (approved: boolean) =>
      withDeadline((signal) => client.call("PUT /account/logins/:code", { code, body: { approved }, signal })),
  });
  const { variables: approved, isPending } = deciding;
  if (deciding.isSuccess) {
    return (
      <Doorstep title={approved ? t("The device is logged in") : t("The device was refused")}>
        <p role="status" className="text-base text-soft">
          {approved
            ? t("Go back to it. You can revoke it at any time in Settings, under Account.")
            : t("It has no access, and its code no longer works.")}
        </p>
        <a href="/" className={buttonClass("plain")}>
          {t("Go to Slipway")}
        </a>
      </Doorstep>
    );
  }
  return (
    <Doorstep title={t("Log this device in?")}>
      <dl className="card grid grid-cols-[auto_minmax(0,1fr)] gap-x-6 gap-y-1.5 p-4 text-left [&_dt]:text-soft">
        <dt>{t("Calls itself")}</dt>
        <dd className="font-medium">{device.name}</dd>
        <dt>{t("IP address")}</dt>
        <dd>{device.address ?? t("Not known")}</dd>
        <dt>{t("Asked @login")}</dt>
        <dd>
          <Ago time={device.createdAt} />
        </dd>
      </dl>
      <Caution>
        {t("It will act as you, in all of your teams. If somebody else gave you this code, refuse it.")}
      </Caution>
      <ErrorNote error={deciding.error} />
      <div className="grid grid-cols-2 gap-2">
        <Button busy={isPending && !approved} onClick={() => deciding.mutate(false)}>
          {t("Refuse @login")}
        </Button>
        <Button look="primary" busy={isPending && approved} onClick={() => deciding.mutate(true)}>
          {t("Approve @login")}
        </Button>
      </div>
      <SignedInAs account={account} />
    </Doorstep>
  );
}

/** `/login`. The code is typed and never read from the address, so that no link can bring a stranger's along. */
export function DeviceLogin({ account }: { account: Account }): ReactNode {
  const [typed, setTyped] = useState("");
  const finding = useMutation({
    mutationFn: (code: string) => withDeadline((signal) => client.call("GET /account/logins/:code", { code, signal })),
  });
  if (finding.isSuccess) return <Decision account={account} code={finding.variables} device={finding.data} />;
  return (
    <Doorstep title={t("Log in a device")}>
      <p className="text-base text-soft">
        {rich("Type the code that {command} shows.", { command: <code>slipway login</code> })}
      </p>
      <div className="text-left">
        {/* Dots alone would be a step in the request's path. */}
        <Form onSubmit={() => finding.mutate(typed.replaceAll(".", "-"))}>
          <Field
            required
            label={t("Device code")}
            placeholder="XXXXX-XXXXX"
            className="font-mono tracking-widest uppercase"
            value={typed}
            onValue={setTyped}
          />
          <ErrorNote error={finding.error} />
          <Button type="submit" look="primary" busy={finding.isPending}>
            {t("Continue")}
          </Button>
        </Form>
      </div>
      <SignedInAs account={account} />
    </Doorstep>
  );
}
