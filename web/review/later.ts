import { deferred } from "../frame/deferred.tsx";

export const ReviewDialog = deferred(() => import("./review-dialog.tsx"), null);
