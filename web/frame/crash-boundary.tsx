import { Component, type ReactNode } from "react";
import { messageOf } from "../../protocol/errors.ts";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import { ProblemNote } from "../ui/problem.tsx";

type Props = { children: ReactNode };
type State = { cause: string | undefined };

/** Confines a failure to draw, or to load a part of the app after an upgrade, to the part that failed. */
export class CrashBoundary extends Component<Props, State> {
  override state: State = { cause: undefined };

  static getDerivedStateFromError(error: unknown): State {
    return { cause: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.cause === undefined) return this.props.children;
    const message = t("This could not be shown ({cause}).", { cause: this.state.cause });
    return (
      <div className="m-auto w-full max-w-xl p-4">
        <ProblemNote problem={{ code: "internal", message, hint: t("Reload the page. Your drafts are kept.") }}>
          <Button onClick={() => location.reload()}>{t("Reload")}</Button>
        </ProblemNote>
      </div>
    );
  }
}
