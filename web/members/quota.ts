import type { Quota } from "../../protocol/members.ts";
import { t } from "../language/text.ts";

export const QUOTA_PARTS: { key: keyof Quota; name: string }[] = [
  { key: "members", name: t("Members") },
  { key: "environments", name: t("Environments") },
  { key: "turns", name: t("Turns at once @quota") },
];
