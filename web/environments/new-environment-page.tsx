import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { Page, Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { useIsAdmin } from "../together/rights.ts";
import { ENVIRONMENTS, environmentHref } from "./addresses.ts";
import { NewEnvironmentForm } from "./new-environment-form.tsx";

export default function NewEnvironmentPage(): ReactNode {
  const isAdmin = useIsAdmin();
  const [, navigate] = useLocation();
  return (
    <Page title={t("New environment")} parent={ENVIRONMENTS}>
      <Section
        title={t("Prepare a repository once")}
        description={t("Every task then starts from it, in a sandbox of its own.")}
      >
        {isAdmin ? (
          <NewEnvironmentForm onCreated={({ name }) => navigate(environmentHref(name), { replace: true })} />
        ) : (
          <p>{t("Only an admin can create, change or publish an environment.")}</p>
        )}
      </Section>
    </Page>
  );
}
