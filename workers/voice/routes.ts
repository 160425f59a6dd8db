import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Handlers } from "../http/handlers.ts";
import { sizedBody } from "../http/input.ts";
import { taskAt } from "../tasks/lookup.ts";
import { connectToSandbox } from "../tasks/sandbox.ts";
import { tell } from "../tasks/submit.ts";
import { abilitiesOf, lacking, providerFor, speakerOf } from "./abilities.ts";
import { transcribe } from "./dictation.ts";

export const voiceHandlers = {
  "GET /teams/:team/voice": async (request) =>
    abilitiesOf(request.env, request.params.team, await speakerOf(request, request.query)),

  async "POST /teams/:team/voice/transcriptions"(request) {
    const { env, http, params, query } = request;
    const { stream } = await sizedBody(http, limits.dictationBytes, "The recording");
    const sound = await new Response(stream).bytes();
    return { text: await transcribe(env, params.team, await speakerOf(request, query), sound) };
  },

  async "POST /teams/:team/tasks/:task/call"(request) {
    const { env, params } = request;
    const spender = await speakerOf(request, { task: params.task, shared: false });
    const provider = spender.isScripted ? "scripted" : await providerFor(env, params.team, spender);
    if (typeof provider === "string") throw lacking("A call", provider);
    return tell(request, { type: "call" });
  },

  async "GET /teams/:team/tasks/:task/call/socket"(request) {
    const { task, call } = await taskAt(request).read();
    if (call?.by !== request.caller.person.id || call.turn !== task.turn.number)
      throw new SlipwayError("not_found", "You have no call in this task.", "Begin one.");
    return connectToSandbox(request, { ask: "joinCall", turn: call.turn });
  },
} satisfies Partial<Handlers>;
