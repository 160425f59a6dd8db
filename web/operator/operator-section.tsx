import type { ReactNode } from "react";
import { useRead } from "../sync/queries.ts";
import { Pending } from "../ui/placeholder.tsx";
import { Providers } from "./providers.tsx";
import { SignUpRule } from "./sign-up.tsx";
import { AllTeams } from "./teams.tsx";

export default function OperatorSection(): ReactNode {
  const query = useRead("GET /operator/sign-in", {});
  if (!query.data) return <Pending query={query} />;
  const { signUp, providers } = query.data;
  return (
    <>
      <SignUpRule signUp={signUp} hasProviders={providers.length > 0} />
      <Providers providers={providers} />
      <AllTeams />
    </>
  );
}
