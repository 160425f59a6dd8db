import type { RouteName } from "../../protocol/api.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { Script } from "../../runner/scripted/server.ts";
import type { Step } from "../../runner/scripted/steps.ts";
import type { Install, PlayedTurn } from "./install.ts";

/** One task, as a person with the API drives it. */
export class DrivenTask {
  readonly id: string;
  /** The script of its first prompt. */
  readonly script: Script;
  readonly #install: Install;

  constructor(install: Install, id: string, script: Script) {
    this.#install = install;
    this.id = id;
    this.script = script;
  }

  static async start(install: Install, environment: string, steps: Step[], options = {}): Promise<DrivenTask> {
    const script = install.model.script(steps);
    const body = { environment, prompt: script.prompt, ...options };
    const { id } = await install.client.call("POST /teams/:team/tasks", { team: install.team, body });
    return new DrivenTask(install, id, script);
  }

  /** Starts one, and waits for its first turn's end. */
  static async run(install: Install, environment: string, steps: Step[], options = {}): Promise<DrivenTask> {
    const task = await DrivenTask.start(install, environment, steps, options);
    await task.ended();
    return task;
  }

  /** Calls a route under the task, named by what follows its id: `call("POST /stop")`. */
  call(route: string, input = {}) {
    const [method, path = ""] = route.split(" ");
    const name = `${method} /teams/:team/tasks/:task${path}` as RouteName;
    return this.#install.client.call(name, { team: this.#install.team, task: this.id, ...input });
  }

  async send(steps: Step[], options = {}): Promise<{ message: string; turn: number | null; script: Script }> {
    const script = this.#install.model.script(steps);
    return { ...(await this.call("POST /messages", { body: { prompt: script.prompt, ...options } })), script };
  }

  async until(condition: (task: Task) => unknown): Promise<Task> {
    const journal = this.#install.followTask(this.id);
    const { head } = await journal.until((transcript) => condition(transcript.head));
    journal.close();
    return head;
  }

  ended(turn = 1, script = this.script): Promise<PlayedTurn> {
    return this.#install.turnEnded({ id: this.id, script }, turn);
  }

  /** Gives the task once the delivery has ended, well or badly. */
  async deliver(body = {}): Promise<Task> {
    await this.call("POST /delivery", { body });
    return this.until(({ delivery }) => !["pushing", "opening"].includes(delivery.status));
  }

  /** Plays `steps` as the next turn, to its end. */
  async play(...steps: Step[]): Promise<PlayedTurn> {
    return this.#install.followUp(this.id, steps);
  }

  /** Saves a file as the editor does, and waits until the task's diff has it. */
  async edit(path: string, change: (text: string) => string): Promise<Task> {
    const [{ tree }, { text, version }] = [
      await this.call("GET"),
      await this.call("GET /files/text", { query: { path } }),
    ];
    await this.call("PUT /files/content", { query: { path, version }, bytes: Buffer.from(change(text)) });
    return this.until((task) => task.tree !== tree);
  }

  /** A request for files takes the same socket to the runner as orders do, and takes longer. */
  async ordersArrived(): Promise<void> {
    await this.call("GET /files");
  }

  /** The oldest pending request, once there is one. */
  async request() {
    return (await this.until(({ requests }) => requests.length > 0)).requests[0];
  }

  answer({ id }: { id: string }, choice: string, values = {}) {
    return this.call("POST /requests/:request/answer", { request: id, body: { choice, values } });
  }
}
