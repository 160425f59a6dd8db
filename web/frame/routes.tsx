import { Compass } from "lucide-react";
import { type ReactNode, useEffect, useRef, useSyncExternalStore } from "react";
import { Link, Redirect, Route, Switch, useLocation } from "wouter";
import { NEW_ENVIRONMENT_HREF } from "../environments/addresses.ts";
import { t } from "../language/text.ts";
import { taskList } from "../sync/team.ts";
import { NewTaskPage } from "../tasks/new-task-page.tsx";
import { buttonClass } from "../ui/button.tsx";
import { Empty } from "../ui/placeholder.tsx";
import { CrashBoundary } from "./crash-boundary.tsx";
import { deferred } from "./deferred.tsx";
import { recoverFocus } from "./focus.ts";
import { Page } from "./page.tsx";
import { TaskRoute } from "./task-route.tsx";

const InboxPage = deferred(() => import("../inbox/inbox-page.tsx"));
const HistoryPage = deferred(() => import("../history/history-page.tsx"));
const SearchPage = deferred(() => import("../search/search-page.tsx"));
const GuidePage = deferred(() => import("../guide/guide-page.tsx"));
const EnvironmentsPage = deferred(() => import("../environments/environments-page.tsx"));
const NewEnvironmentPage = deferred(() => import("../environments/new-environment-page.tsx"));
const EnvironmentPage = deferred(() => import("../environments/environment-page.tsx"));
const SettingsPage = deferred(() => import("../settings/settings-page.tsx"));
const RunnersPage = deferred(() => import("../runners/runners-page.tsx"));

/** The composer does not wait for the task list, which only a new team finds empty. */
function Home(): ReactNode {
  const isNewTeam = useSyncExternalStore(taskList.subscribe, () => taskList.get()?.tasks.length === 0);
  return isNewTeam ? <Redirect to="/guide" replace /> : <NewTaskPage />;
}

function NotFound(): ReactNode {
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

export function Routes(): ReactNode {
  const [path] = useLocation();
  const shown = useRef(path);
  useEffect(() => {
    // The link that led here may have gone with its page. After a load, the first Tab is the skip link's.
    if (shown.current !== path) recoverFocus();
    shown.current = path;
  }, [path]);
  return (
    <CrashBoundary key={path}>
      <Switch>
        <Route path="/" component={Home} />
        <Route path="/new" component={NewTaskPage} />
        <Route path="/inbox" component={InboxPage} />
        <Route path="/history" component={HistoryPage} />
        <Route path="/search" component={SearchPage} />
        <Route path="/guide" component={GuidePage} />
        <Route path="/tasks/:id">{({ id }) => <TaskRoute id={id} />}</Route>
        <Route path="/environments" component={EnvironmentsPage} />
        <Route path={NEW_ENVIRONMENT_HREF} component={NewEnvironmentPage} />
        <Route path="/environments/:name">{({ name }) => <EnvironmentPage name={name} />}</Route>
        <Route path="/settings" component={SettingsPage} />
        <Route path="/settings/runners" component={RunnersPage} />
        <Route component={NotFound} />
      </Switch>
    </CrashBoundary>
  );
}
