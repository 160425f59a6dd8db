import type { AppRequest } from "../../protocol/mcp-apps.ts";
import type { TaskSandbox } from "../tasks/task-sandbox.ts";

export class AppVisits {
  constructor(_sandbox: TaskSandbox, _onEdit: () => void) {}

  async serve(_request: AppRequest): Promise<object> {
    return {};
  }

  async close(): Promise<void> {}
}
