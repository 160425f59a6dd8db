import { Box, FileUp, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Environment } from "../../protocol/environments.ts";
import { Page } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useIsAdmin } from "../together/rights.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Empty, Pending } from "../ui/placeholder.tsx";
import { Badge, ScriptedBadge, type Status, StatusText } from "../ui/status.tsx";
import { environmentHref, NEW_ENVIRONMENT_HREF } from "./addresses.ts";
import { FileDialog } from "./file-dialog.tsx";
import { BUILD_STATUSES, isScripted, statusOfStandby } from "./status.ts";

/** An unpublished build is the news; otherwise the app-server is. */
function headline(environment: Environment): Status {
  const { newestBuild: build, published } = environment;
  if (!build) return { tone: "pending", label: t("Not built") };
  if (build.publishedAt || build.number < (published?.number ?? 0)) return statusOfStandby(environment);
  if (build.status === "succeeded")
    return { tone: "attention", label: t("Build {number} is ready to publish", { number: build.number }) };
  return build.status === "failed"
    ? { tone: "bad", label: t("Build {number} failed", { number: build.number }) }
    : BUILD_STATUSES[build.status];
}

function EnvironmentRow({ environment }: { environment: Environment }): ReactNode {
  const { name, draft, published } = environment;
  return (
    <li>
      <Link
        href={environmentHref(name)}
        className="flex flex-col gap-x-4 gap-y-1.5 px-4 py-3 hover:bg-hover @xl:flex-row @xl:items-center"
      >
        <span className="min-w-0 flex-1">
          <span className="flex items-center gap-2">
            <span className="truncate font-medium">{name}</span>
            {published && <Badge>{t("Build {number}", { number: published.number })}</Badge>}
            {environment.members && <Badge>{t("Only some members")}</Badge>}
            {isScripted(environment) && <ScriptedBadge />}
          </span>
          <span className="mt-0.5 block truncate text-xs text-soft">
            {draft.repositories.map(({ url }) => url).join(", ") || t("No repository")}
          </span>
        </span>
        <span className="flex text-xs text-soft">
          <StatusText {...headline(environment)} />
        </span>
      </Link>
    </li>
  );
}

export default function EnvironmentsPage(): ReactNode {
  const query = useRead("GET /teams/:team/environments", { team: useTeam() });
  const environments = query.data?.environments;
  const isAdmin = useIsAdmin();
  const create = isAdmin && (
    <Link href={NEW_ENVIRONMENT_HREF} className={buttonClass(environments?.length ? "bar" : "primary")}>
      <Plus />
      {t("New environment")}
    </Link>
  );
  const [isApplying, setApplying] = useState(false);
  const actions = isAdmin && (
    <>
      <Button look="quiet" icon={FileUp} label={t("Apply a TOML file")} onClick={() => setApplying(true)} />
      {Boolean(environments?.length) && create}
    </>
  );
  return (
    <Page title={t("Environments")} actions={actions}>
      {!environments && <Pending query={query} />}
      {environments?.length === 0 && (
        <Empty icon={Box} title={t("No environments yet")} action={create}>
          {isAdmin
            ? t("An environment is a repository with its dependencies installed, ready for tasks to start in.")
            : t("No environment is open to you yet. Ask an admin.")}
        </Empty>
      )}
      {environments && environments.length > 0 && (
        <ul className="card divide-y overflow-hidden">
          {environments.map((environment) => (
            <EnvironmentRow key={environment.id} environment={environment} />
          ))}
        </ul>
      )}
      {isApplying && <FileDialog onClose={() => setApplying(false)} />}
    </Page>
  );
}
