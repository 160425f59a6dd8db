import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import type { NewAppEffect, TaskApp } from "../../protocol/mcp-apps.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { sendOnce } from "../sync/commands.ts";
import { createStore } from "../sync/store.ts";
import { choicesOf, isTrusted, setTrusted } from "./stage.ts";

const WAITING_QUESTIONS = 3;
const OPEN_REQUESTS = 12;

export type Subject = { team: string; task: string; app: TaskApp };

/** What an app wants done, as the person is shown it and the log has it. */
export type Wish = Pick<NewAppEffect, "kind" | "subject" | "text">;

export type Answer = "allow" | "always" | "decline" | "outdated";
export type Question = Wish & { id: number; answer(answer: Answer): void };

/** Stands between an app and all that it would do in a person's name. */
export class Asking {
  /** The first is the one that is shown. */
  readonly questions = createStore<Question[]>([]);
  /** The newest request that failed. The app hears of it too, but may not say so. */
  readonly failure = createStore<Error | null>(null);
  readonly address: { team: string; task: string; app: string };
  /** Why this person can have the app do nothing. */
  refusal: string | undefined;
  readonly #app: TaskApp;
  readonly #stop: (reason: string) => void;
  #open = 0;
  #asked = 0;
  #logging: Promise<unknown> = Promise.resolve();
  #newestContext: NewAppEffect | undefined;

  constructor({ team, task, app }: Subject, stop: (reason: string) => void) {
    this.address = { team, task, app: app.id };
    this.#app = app;
    this.#stop = stop;
  }

  /** Wraps the handler of one of the app's requests. */
  admit<Params extends unknown[], Result>(
    handle: (...params: Params) => Promise<Result>,
    most = OPEN_REQUESTS,
  ): (...params: Params) => Promise<Result> {
    return async (...params) => {
      if (this.refusal) throw new Error(this.refusal);
      if (this.#open >= most) throw new Error(`An app can have ${most} requests open at once.`);
      this.#open += 1;
      try {
        return await handle(...params);
      } catch (error) {
        if (error instanceof SlipwayError) this.failure.set(error);
        throw error;
      } finally {
        this.#open -= 1;
      }
    };
  }

  /** Whether the person agrees. If they decline, that is logged. `withdrawn` takes the question back. */
  async confirm(wish: Wish, withdrawn?: AbortSignal): Promise<boolean> {
    const { task } = this.address;
    if (wish.kind === "context" && isTrusted(choicesOf(task).get(), this.#app)) return true;
    if (withdrawn?.aborted || this.#isRepeatedCall(wish)) return false;
    const answer = await this.#ask(wish, withdrawn);
    if (answer === "always") this.#trust();
    if (answer === "decline") await this.#log({ ...wish, outcome: "declined" });
    return answer === "allow" || answer === "always";
  }

  /** Confirms it, does it and logs it. */
  async carryOut(wish: Wish, act: () => unknown = () => {}): Promise<{ isError?: true }> {
    if (!(await this.confirm(wish))) return { isError: true };
    try {
      await act();
    } catch (error) {
      await this.#log({ ...wish, outcome: "failed", reason: messageOf(error).slice(0, 2000) });
      throw error;
    }
    await this.#log({ ...wish, outcome: "done" });
    return {};
  }

  /** An app that polls asks again before anybody can answer, and is no flood for that. */
  #isRepeatedCall({ kind, subject, text }: Wish): boolean {
    const isSame = (other: Wish): boolean => other.kind === kind && other.subject === subject && other.text === text;
    return kind === "toolCall" && this.questions.get().some(isSame);
  }

  #trust(): void {
    setTrusted(this.address.task, this.#app, true);
    // After the context that was just allowed, which is the older.
    const waiting = this.questions.get().find(({ kind }) => kind === "context");
    setTimeout(() => waiting?.answer("allow"));
  }

  #ask(wish: Wish, withdrawn: AbortSignal | undefined): Promise<Answer> {
    const { promise, resolve } = Promise.withResolvers<Answer>();
    const id = ++this.#asked;
    const answer = (given: Answer): void => {
      this.questions.set(this.questions.get().filter((question) => question.id !== id));
      resolve(given);
    };
    withdrawn?.addEventListener("abort", () => answer("outdated"));
    // A newer context replaces one that waits, but never the one that the person is reading.
    const waiting = this.questions.get().slice(1);
    if (wish.kind === "context") waiting.find(({ kind }) => kind === "context")?.answer("outdated");
    const others = this.questions.get();
    if (others.length >= WAITING_QUESTIONS) this.#stop(t("It asked for too much at once."));
    else this.questions.set([...others, { ...wish, id, answer }]);
    this.failure.set(null);
    return promise;
  }

  /** One at a time, so that the newest context is the one that stays. One that is replaced while it waits is not sent. */
  #log(body: NewAppEffect): Promise<unknown> {
    const isContext = body.kind === "context" && body.outcome === "done";
    if (isContext) this.#newestContext = body;
    const logged = this.#logging.then(async () => {
      if (isContext && body !== this.#newestContext) return;
      await sendOnce((keys) =>
        client.call("POST /teams/:team/tasks/:task/apps/:app/effects", { ...this.address, ...keys, body }),
      );
    });
    this.#logging = logged.catch(() => {});
    return logged;
  }
}
