import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { Page, Section } from "../frame/page.tsx";
import { ENVIRONMENTS, environmentHref } from "./addresses.ts";
import { NewEnvironmentForm } from "./new-environment-form.tsx";

export default function NewEnvironmentPage(): ReactNode {
  const [, navigate] = useLocation();
  return (
    <Page title="New environment" parent={ENVIRONMENTS}>
      <Section title="Prepare a repository once" description="Every task then starts from it, in a sandbox of its own.">
        <NewEnvironmentForm onCreated={({ name }) => navigate(environmentHref(name), { replace: true })} />
      </Section>
    </Page>
  );
}
