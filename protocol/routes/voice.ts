import { z } from "zod";
import { Task } from "../tasks.ts";
import { VoiceAbilities, VoiceSubject } from "../voice.ts";
import type { RouteTable } from "./spec.ts";

export const voiceRoutes = {
  "GET /teams/:team/voice": {
    summary: "Whether the caller's model connection can transcribe, and hold a call",
    permission: "work",
    rate: "busy",
    query: VoiceSubject,
    response: VoiceAbilities,
  },
  "POST /teams/:team/voice/transcriptions": {
    summary: "Turn the request's bytes, a recording in WAV, MP3, M4A, Ogg or WebM, into text",
    permission: "work",
    rate: "busy",
    query: VoiceSubject,
    response: z.object({ text: z.string() }),
  },
  "POST /teams/:team/tasks/:task/call": {
    summary: "Begin a call with an idle task. It is a turn, which ends unless the caller joins it",
    permission: "work",
    idempotent: true,
    response: Task,
  },
  "GET /teams/:team/tasks/:task/call/socket": {
    summary: "A channel to the caller's own call",
    permission: "work",
    response: "socket",
  },
} as const satisfies RouteTable;
