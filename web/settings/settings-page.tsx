import { ChevronLeft, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { CrashBoundary } from "../frame/crash-boundary.tsx";
import NotFound from "../frame/not-found.tsx";
import { Page, PageBar, PageBody } from "../frame/page.tsx";
import { PLACES } from "../frame/places.ts";
import { t } from "../language/text.ts";
import { useSession } from "../sync/session.ts";
import { buttonClass } from "../ui/button.tsx";
import { useRoomForPanel } from "../ui/media.ts";
import { Empty } from "../ui/placeholder.tsx";
import { CATEGORIES, type Category, isOpenTo } from "./categories.ts";
import { CategoryList } from "./category-list.tsx";

function Closed({ category }: { category: Category }): ReactNode {
  return (
    <Empty icon={Lock} title={t("This page is not open to you")}>
      {category.rule.operator
        ? t("It is for the operator of this Slipway.")
        : t("It is for the team's owners and admins.")}
    </Empty>
  );
}

export default function SettingsPage({ id }: { id: string | undefined }): ReactNode {
  const session = useSession();
  const hasColumn = useRoomForPanel();
  if (id === undefined && !hasColumn) {
    return (
      <Page title={t("Settings")}>
        <CategoryList look="page" />
      </Page>
    );
  }
  const category = CATEGORIES.find((one) => one.id === (id ?? "general"));
  if (!category) return <NotFound />;
  const back = (
    <Link href={PLACES.settings.href} className={`${buttonClass("quiet")} md:hidden`}>
      <ChevronLeft />
      {t("All settings")}
    </Link>
  );
  return (
    <>
      <PageBar title={category.name} parent={PLACES.settings} actions={back} />
      <div className="flex min-h-0 flex-1">
        {hasColumn && <CategoryList look="column" current={category} />}
        <CrashBoundary key={category.id}>
          <PageBody>{isOpenTo(session, category) ? <category.Content /> : <Closed category={category} />}</PageBody>
        </CrashBoundary>
      </div>
    </>
  );
}
