import { deferred } from "../frame/deferred.tsx";

export const ViewerNote = deferred(() => import("./viewer-note.tsx"), null);
