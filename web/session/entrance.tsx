import type { ReactNode } from "react";
import { useLocation } from "wouter";
import type { Account } from "../../protocol/accounts.ts";
import { DeviceLogin } from "./device-login.tsx";
import { Join } from "./join.tsx";
import { NoTeam } from "./no-team.tsx";
import { SignedOut } from "./signed-out.tsx";

/** The pages outside any team. `lost` names the team that this page showed, if it has shown one. */
export default function Entrance({ account, lost }: { account: Account | null; lost: string | undefined }): ReactNode {
  const [path] = useLocation();
  if (path === "/join") return <Join account={account} />;
  if (!account) return <SignedOut />;
  if (path === "/login") return <DeviceLogin account={account} />;
  return <NoTeam account={account} lost={lost} />;
}
