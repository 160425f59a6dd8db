import { type LucideIcon, Pencil, Power, PowerOff, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Extension } from "../../protocol/extensions.ts";
import { useDeletion, useSwitch } from "../extensions/extensions.ts";
import { SCOPE_NAMES, useViewpoint } from "../extensions/place.tsx";
import { t } from "../language/text.ts";
import { Row } from "../settings/rows.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Menu, type MenuItem } from "../ui/menu.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Badge } from "../ui/status.tsx";

type ExtensionRowProps = {
  extension: Extension;
  icon: LucideIcon;
  detail: ReactNode;
  /** What deleting it does, as a sentence. */
  loss: string;
  actions?: MenuItem[];
  onEdit(): void;
  children?: ReactNode;
};

/** A stored tool or hook, with its scope and its menu. */
export function ExtensionRow({
  extension,
  loss,
  actions = [],
  onEdit,
  children,
  ...row
}: ExtensionRowProps): ReactNode {
  const { name, scope, enabled } = extension;
  const refusal = useViewpoint().refusalFor(scope);
  const [isDeleting, setDeleting] = useState(false);
  const toggle = useSwitch(extension);
  const deletion = useDeletion(extension);
  const items: MenuItem[] = [
    { label: t("Edit"), icon: Pencil, act: onEdit },
    { label: enabled ? t("Switch off") : t("Switch on"), icon: enabled ? PowerOff : Power, act: toggle.mutate },
    ...actions,
    { label: t("Delete"), icon: Trash2, divided: true, act: () => setDeleting(true) },
  ];
  const badges = (
    <>
      <Badge>{SCOPE_NAMES[scope]}</Badge>
      {!enabled && <Badge>{t("Off")}</Badge>}
    </>
  );
  const menu = (
    <Menu
      label={t("Actions for {name}", { name })}
      items={items.map((item) => ({ ...item, refusal }))}
      busy={toggle.isPending}
    />
  );
  return (
    <Row {...row} name={name} badge={badges} controls={menu}>
      {children}
      <ErrorNote error={toggle.error} />
      {isDeleting && (
        <ConfirmDialog
          title={t("Delete {name}?", { name })}
          action={t("Delete")}
          progress={deletion}
          onConfirm={() => deletion.mutate()}
          onClose={() => setDeleting(false)}
        >
          {loss}
        </ConfirmDialog>
      )}
    </Row>
  );
}
