import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useUnreadCount } from "../inbox/unread.ts";
import { t } from "../language/text.ts";
import { withKeys } from "../ui/keycaps.tsx";
import { Count, type CountProps } from "../ui/status.tsx";
import { PLACES, type Place } from "./places.ts";

const BASE = "relative flex items-center justify-center text-soft hover:text-ink";

/** An icon alone in the rail, or above its name within a thumb's reach. */
const LOOKS = {
  rail: `${BASE} size-9 shrink-0 rounded-lg hover:bg-hover aria-[current=page]:bg-selected aria-[current=page]:text-ink touch:size-control`,
  thumb: `${BASE} h-12 min-w-control flex-1 flex-col gap-0.5 rounded-lg text-2xs font-medium whitespace-nowrap aria-[current=page]:text-accent`,
};

type FaceProps = { look: keyof typeof LOOKS; icon: LucideIcon; name: string; badge?: CountProps | undefined };

function Face({ look, icon: Icon, name, badge }: FaceProps): ReactNode {
  return (
    <>
      <Icon className={look === "rail" ? "size-4.5" : "size-5"} />
      <span className={look === "rail" ? "sr-only" : ""}>{name}</span>{" "}
      {badge && <Count {...badge} className="absolute top-0.5 left-1/2 ml-0.5" />}
    </>
  );
}

type PlaceLinkProps = Pick<FaceProps, "look" | "badge"> & { place: Place; label?: string; onClick?(): void };

export function PlaceLink({ place, look, badge, label, onClick }: PlaceLinkProps): ReactNode {
  const [path] = useLocation();
  return (
    <Link
      href={place.href}
      aria-label={label}
      aria-current={place.paths.test(path) && "page"}
      title={withKeys(place.name, place.keys)}
      className={LOOKS[look]}
      onClick={onClick}
    >
      <Face look={look} icon={place.icon} name={place.name} badge={badge} />
    </Link>
  );
}

export function InboxLink({ look }: Pick<FaceProps, "look">): ReactNode {
  const count = useUnreadCount();
  const label = count > 0 ? t("Inbox, {count} unread", { count }) : undefined;
  return <PlaceLink place={PLACES.inbox} look={look} label={label} badge={{ count, tone: "accent" }} />;
}

/** Stands among the links, and looks like them. */
export function PlaceButton({ look, icon, name, badge, ...rest }: FaceProps & ComponentProps<"button">): ReactNode {
  return (
    <button type="button" className={LOOKS[look]} {...rest}>
      <Face look={look} icon={icon} name={name} badge={badge} />
    </button>
  );
}
