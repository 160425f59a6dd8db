import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import { Link, Redirect, Route, Switch, useLocation } from "wouter";
import { NEW_ENVIRONMENT_HREF } from "../environments/addresses.ts";
import { useStore } from "../sync/store.ts";
import { taskList } from "../sync/team.ts";
import { NewTaskPage } from "../tasks/new-task-page.tsx";
import { buttonClass } from "../ui/button.tsx";
import { Empty, Loading } from "../ui/placeholder.tsx";
import { CrashBoundary } from "./crash-boundary.tsx";
import { deferred } from "./deferred.tsx";
import { Page } from "./page.tsx";

const TaskPage = deferred(() => import("../conversation/task-page.tsx"));
const InboxPage = deferred(() => import("../inbox/inbox-page.tsx"));
const HistoryPage = deferred(() => import("../history/history-page.tsx"));
const SearchPage = deferred(() => import("../search/search-page.tsx"));
const GuidePage = deferred(() => import("../guide/guide-page.tsx"));
const EnvironmentsPage = deferred(() => import("../environments/environments-page.tsx"));
const NewEnvironmentPage = deferred(() => import("../environments/new-environment-page.tsx"));
const EnvironmentPage = deferred(() => import("../environments/environment-page.tsx"));
const SettingsPage = deferred(() => import("../settings/settings-page.tsx"));

function Home(): ReactNode {
  const list = useStore(taskList);
  if (!list) return <Loading />;
  return list.tasks.length === 0 ? <Redirect to="/guide" replace /> : <NewTaskPage />;
}

function NotFound(): ReactNode {
  const home = (
    <Link href="/" className={buttonClass("plain")}>
      Go to tasks
    </Link>
  );
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no such page" action={home}>
        Check the address for a typing mistake.
      </Empty>
    </Page>
  );
}

export function Routes(): ReactNode {
  const [path] = useLocation();
  return (
    <CrashBoundary key={path}>
      <Switch>
        <Route path="/" component={Home} />
        <Route path="/new" component={NewTaskPage} />
        <Route path="/inbox" component={InboxPage} />
        <Route path="/history" component={HistoryPage} />
        <Route path="/search" component={SearchPage} />
        <Route path="/guide" component={GuidePage} />
        <Route path="/tasks/:id">{({ id }) => <TaskPage id={id} />}</Route>
        <Route path="/environments" component={EnvironmentsPage} />
        <Route path={NEW_ENVIRONMENT_HREF} component={NewEnvironmentPage} />
        <Route path="/environments/:name">{({ name }) => <EnvironmentPage name={name} />}</Route>
        <Route path="/settings" component={SettingsPage} />
        <Route component={NotFound} />
      </Switch>
    </CrashBoundary>
  );
}
