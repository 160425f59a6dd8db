import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { t } from "../language/text.ts";
import { buttonClass } from "../ui/button.tsx";
import { Empty } from "../ui/placeholder.tsx";
import { Page } from "./page.tsx";

export default function NotFound(): ReactNode {
  const home = (
    <Link href="/" className={buttonClass("plain")}>
      {t("Go to tasks")}
    </Link>
  );
  return (
    <Page title={t("Not found")}>
      <Empty icon={Compass} title={t("There is no such page")} action={home}>
        {t("Check the address for a typing mistake.")}
      </Empty>
    </Page>
  );
}
