import { deferred } from "../frame/deferred.tsx";

export const DeliverDialog = deferred(() => import("./deliver-dialog.tsx"), null);
export const Strips = deferred(() => import("./strips.tsx"), null);
