import { LogIn, Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { SignInProvider } from "../../protocol/sign-in.ts";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { ChangeDialog } from "../settings/change-dialog.tsx";
import { Row, Rows } from "../settings/rows.tsx";
import { client } from "../sync/client.ts";
import { Button } from "../ui/button.tsx";
import { Menu, type MenuItem } from "../ui/menu.tsx";
import { CallbackUrl, ProviderDialog } from "./provider-dialog.tsx";

function ProviderRow({ provider }: { provider: SignInProvider }): ReactNode {
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const close = (): void => setDialog(undefined);
  const { id, name, url, callbackUrl } = provider;
  const items: MenuItem[] = [
    { label: t("Edit"), icon: Pencil, act: () => setDialog("edit") },
    { label: t("Remove"), icon: Trash2, act: () => setDialog("remove") },
  ];
  return (
    <Row
      icon={LogIn}
      name={name}
      detail={url}
      controls={<Menu label={t("Actions for {name}", { name })} items={items} />}
    >
      <div className="pb-1 pl-7">
        <CallbackUrl url={callbackUrl} />
      </div>
      {dialog === "edit" && <ProviderDialog saved={provider} others={[]} onClose={close} />}
      {dialog === "remove" && (
        <ChangeDialog
          title={t("Remove {name}?", { name })}
          action={t("Remove")}
          look="danger"
          send={(signal) => client.call("DELETE /operator/providers/:provider", { provider: id, signal })}
          stale={["GET /operator/sign-in"]}
          onClose={close}
        >
          <p>{t("People who have no other way cannot sign in until it is added again. Nobody is signed out.")}</p>
        </ChangeDialog>
      )}
    </Row>
  );
}

export function Providers({ providers }: { providers: SignInProvider[] }): ReactNode {
  const [isAdding, setAdding] = useState(false);
  return (
    <Section title={t("Sign-in providers")}>
      <Rows label={t("Sign-in providers")} empty={t("None, so people sign in with passkeys and one-time links.")}>
        {providers.map((provider) => (
          <ProviderRow key={provider.id} provider={provider} />
        ))}
      </Rows>
      <Button icon={Plus} className="self-start" onClick={() => setAdding(true)}>
        {t("Add a provider")}
      </Button>
      {isAdding && <ProviderDialog others={providers} onClose={() => setAdding(false)} />}
    </Section>
  );
}
