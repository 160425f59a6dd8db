import {
  AppWindow,
  type LucideIcon,
  Maximize2,
  MessageSquareText,
  PanelRight,
  PictureInPicture2,
  RotateCw,
  ShieldQuestionMark,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { useRoomForPanel } from "../ui/media.ts";
import { Menu } from "../ui/menu.tsx";
import type { WindowProps } from "./app-window.tsx";
import { startDrag } from "./placing.ts";
import { choicesOf, isTrusted, type Mode, setTrusted } from "./stage.ts";

const MODES: { mode: Mode; label: string; icon: LucideIcon }[] = [
  { mode: "inline", label: t("Show in the conversation"), icon: MessageSquareText },
  { mode: "pinned", label: t("Pin to the right"), icon: PanelRight },
  { mode: "pip", label: t("Picture in picture"), icon: PictureInPicture2 },
  { mode: "fullscreen", label: t("Full screen"), icon: Maximize2 },
];

const LOOKS: Record<Mode, string> = {
  inline: "py-0.5",
  pinned: "h-bar",
  pip: "cursor-move touch-none py-0.5 select-none",
  fullscreen: "h-bar",
};

type BarProps = WindowProps & { onRestart(): void; onClose(): void };

export function AppBar({ task, app, mode, onMove, onRestart, onClose }: BarProps): ReactNode {
  const hasRoom = useRoomForPanel();
  const trusts = isTrusted(useStore(choicesOf(task)), app);
  const others = MODES.filter((other) => other.mode !== mode && (hasRoom || other.mode !== "pinned"));
  const distrust = {
    label: t("Ask before it tells Codex anything"),
    icon: ShieldQuestionMark,
    act: () => setTrusted(task, app, false),
  };
  const items = [{ label: t("Restart the app"), icon: RotateCw, act: onRestart }, ...(trusts ? [distrust] : [])];
  return (
    <div
      className={`flex shrink-0 items-center border-b pr-1 pl-3 ${LOOKS[mode]}`}
      onPointerDown={mode === "pip" ? startDrag : undefined}
    >
      <AppWindow className="mr-2 text-soft" />
      <p className="min-w-0 flex-1 truncate">
        <span className="font-medium">{app.title}</span>
        <span className="ml-2 font-mono text-xs text-soft">{app.server}</span>
      </p>
      {others.map(({ mode: next, label, icon }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the button that was pressed stays, and keeps the focus
        <Button key={index} look="quiet" icon={icon} label={label} onClick={() => onMove(next)} />
      ))}
      <Menu label={t("More for this app")} items={items} />
      <Button look="quiet" icon={X} label={t("Close the app")} onClick={onClose} />
    </div>
  );
}
