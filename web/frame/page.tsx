import { ChevronRight } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { NavigationButton } from "./navigation.tsx";

type BarProps = { title: string; parent?: { name: string; href: string }; badge?: ReactNode; actions?: ReactNode };

/** The bar on top of every page. It also names the browser's tab. */
export function PageBar({ title, parent, badge, actions }: BarProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · Slipway`;
    return () => {
      document.title = "Slipway";
    };
  }, [title]);

  return (
    <header className="@container flex h-bar shrink-0 items-center gap-1 border-b px-1 md:gap-2 md:px-2">
      <NavigationButton />
      {parent && (
        <span className="flex items-center gap-2 text-soft max-md:hidden">
          <Link href={parent.href} className="flex h-control items-center rounded-sm hover:text-ink">
            {parent.name}
          </Link>
          <ChevronRight className="size-3.5" />
        </span>
      )}
      <h1 className="truncate font-medium">{title}</h1>
      {badge}
      <div className="ml-auto flex shrink-0 items-center pl-1 md:gap-1">{actions}</div>
    </header>
  );
}

const WIDTHS = { narrow: "max-w-3xl", wide: "max-w-6xl" };

type BodyProps = { width?: keyof typeof WIDTHS; children: ReactNode };

export function PageBody({ width = "narrow", children }: BodyProps): ReactNode {
  return (
    <div className="@container relative min-h-0 flex-1 overflow-y-auto">
      <div className={`mx-auto flex min-h-full flex-col gap-8 px-4 py-6 md:p-8 ${WIDTHS[width]}`}>{children}</div>
    </div>
  );
}

export function Page({ width, children, ...bar }: BarProps & BodyProps): ReactNode {
  return (
    <>
      <PageBar {...bar} />
      <PageBody width={width}>{children}</PageBody>
    </>
  );
}

type SectionProps = { title: string; description?: string; actions?: ReactNode; children: ReactNode };

export function Section({ title, description, actions, children }: SectionProps): ReactNode {
  return (
    <section className="flex min-w-0 flex-col gap-3">
      <div className="flex items-center justify-between gap-3">
        <div>
          <h2 className="text-base font-semibold">{title}</h2>
          {description && <p className="text-soft">{description}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}
