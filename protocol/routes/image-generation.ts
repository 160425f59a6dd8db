import { ImageSettings, ImageSettingsChange } from "../image-generation.ts";
import { ConnectionTest } from "../models.ts";
import type { RouteTable } from "./spec.ts";

export const imageGenerationRoutes = {
  "GET /teams/:team/image-generation": {
    summary: "How the team's tasks make images",
    permission: "read",
    response: ImageSettings,
  },
  "PATCH /teams/:team/image-generation": {
    summary: "Change that. It makes no image",
    permission: "manage",
    body: ImageSettingsChange,
    response: ImageSettings,
  },
  "POST /teams/:team/image-generation/test": {
    summary: "Try the connection that the settings would have after this change. It makes no image",
    permission: "manage",
    rate: "costly",
    body: ImageSettingsChange,
    response: ConnectionTest,
  },
  "GET /teams/:team/tasks/:task/images/:image": {
    summary: "A generated image's bytes",
    permission: "read",
    response: "bytes",
  },
} as const satisfies RouteTable;
