import "./without-eval.ts";
import { AppBridge, type McpUiHostCapabilities } from "@modelcontextprotocol/ext-apps/app-bridge";
import { version } from "../../package.json";
import { limits } from "../../protocol/limits.ts";
import type { AppCall } from "../../protocol/mcp-apps.ts";
import { t } from "../language/text.ts";
import { createStore } from "../sync/store.ts";
import { Asking, type Subject } from "./asking.ts";
import { FrameLink } from "./frame-link.ts";
import { answerRequests, toolResultOf } from "./requests.ts";
import type { Mode } from "./stage.ts";
import { displayModeOf, INLINE_PX, surroundingsOf, watchSurroundings } from "./surroundings.ts";

const LEAVE_MS = 500;
const RELOAD_MS = 1000;

const CAPABILITIES: McpUiHostCapabilities = {
  serverTools: {},
  serverResources: {},
  openLinks: {},
  downloadFile: {},
  message: { text: {} },
  updateModelContext: { text: {}, structuredContent: {} },
  sandbox: { csp: {}, permissions: {} },
};

/** One run of an app's page, on the official bridge. */
export class AppSession {
  /** `height` is what the app would like in the conversation; `stopped` says why it was stopped. */
  readonly state = createStore<{ height: number; stopped?: string }>({ height: INLINE_PX.initial });
  readonly asking: Asking;
  readonly #title: string;
  readonly #bridge = new AppBridge(null, { name: "Slipway", version }, CAPABILITIES);
  #frame: HTMLIFrameElement | undefined;
  #mode: Mode = "inline";
  #call: AppCall | undefined;
  #wantedHeight = INLINE_PX.initial;
  #isReady = false;
  #initialisedAt = Number.NEGATIVE_INFINITY;
  #end = (): void => {};

  constructor(subject: Subject) {
    this.#title = subject.app.title;
    this.asking = new Asking(subject, (reason) => this.#stop(reason));
    answerRequests(this.#bridge, this.asking);
    this.#bridge.onsizechange = ({ height }) => {
      this.#wantedHeight = height ?? this.#wantedHeight;
      this.#resize();
    };
    this.asking.questions.subscribe(() => this.#resize());
    this.#bridge.oninitialized = () => {
      // A page that reloads itself initialises again, and so could one that floods.
      if (performance.now() - this.#initialisedAt < RELOAD_MS) return;
      this.#initialisedAt = performance.now();
      this.#isReady = true;
      this.#tellSurroundings();
      this.#tellCall();
    };
  }

  /** `frame` has loaded the shell. The returned function ends the run. */
  start(frame: HTMLIFrameElement, html: string, onMove: (mode: Mode) => void, onEscape: () => void): () => void {
    const link = new FrameLink(frame, (reason) => this.#stop(reason));
    link.onEscape = onEscape;
    this.#frame = frame;
    this.#bridge.onrequestdisplaymode = async ({ mode }) => {
      // Only in answer to a person, or an app could cover the conversation again and again.
      if (link.isUsed && mode !== displayModeOf(this.#mode)) onMove(mode);
      return { mode: link.isUsed ? mode : displayModeOf(this.#mode) };
    };
    const stopWatching = watchSurroundings(frame, () => this.#tellSurroundings());
    const late = setTimeout(() => this.#isReady || this.#stop(t("It did not start.")), limits.appStartMs);
    this.#end = () => {
      this.#frame = undefined;
      this.#isReady = false;
      clearTimeout(late);
      stopWatching();
      void this.#bridge.close();
    };
    void this.#bridge.connect(link).then(() => {
      this.#bridge.setHostContext(surroundingsOf(frame, this.#mode));
      link.show(this.#title, html);
    });
    return this.#end;
  }

  setRefusal(refusal: string | undefined): void {
    this.asking.refusal = refusal;
  }

  setMode(mode: Mode): void {
    this.#mode = mode;
    this.#tellSurroundings();
  }

  setCall(call: AppCall): void {
    this.#call = call;
    this.#tellCall();
  }

  async takeLeave(): Promise<void> {
    if (this.#isReady) await this.#bridge.teardownResource({}, { timeout: LEAVE_MS }).catch(() => {});
  }

  #stop(reason: string): void {
    if (!this.#frame) return;
    this.#end();
    this.state.set({ ...this.state.get(), stopped: reason });
  }

  /** Not while it asks something, or it could move the answer's button under the pointer. */
  #resize(): void {
    if (this.asking.questions.get().length > 0) return;
    const height = Math.round(Math.max(INLINE_PX.least, Math.min(this.#wantedHeight, INLINE_PX.most)));
    this.state.set({ ...this.state.get(), height });
  }

  #tellSurroundings(): void {
    if (this.#frame && this.#isReady) this.#bridge.setHostContext(surroundingsOf(this.#frame, this.#mode));
  }

  #tellCall(): void {
    if (!this.#isReady || !this.#call) return;
    void this.#bridge.sendToolInput({ arguments: this.#call.arguments });
    void this.#bridge.sendToolResult(toolResultOf(this.#call.result));
  }
}
