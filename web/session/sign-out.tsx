import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Account } from "../../protocol/accounts.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { withDeadline } from "../sync/commands.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { rememberedAccount } from "./remembered-account.ts";

/** `reload` is a page load, since a fresh page keeps nothing of the team in memory. */
export function useSignOut(reload: () => void): UseMutationResult<unknown, Error, void> {
  return useMutation({
    mutationFn: () => withDeadline((signal) => client.call("DELETE /session", { signal })),
    onSuccess() {
      rememberedAccount.set({});
      reload();
    },
  });
}

/** For a page outside the frame, which stays open for whoever signs in next. */
export function SignedInAs({ account }: { account: Account }): ReactNode {
  const signOut = useSignOut(() => location.reload());
  return (
    <>
      <p className="flex flex-wrap items-center justify-center gap-x-1 text-xs text-soft wrap-anywhere">
        {t("Signed in as {name}.", { name: account.name })}
        <Button look="quiet" className="text-accent!" busy={signOut.isPending} onClick={() => signOut.mutate()}>
          {t("Sign out")}
        </Button>
      </p>
      <ErrorNote error={signOut.error} />
    </>
  );
}
