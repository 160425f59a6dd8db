import { deferred } from "../frame/deferred.tsx";

export const GoalCard = deferred(async () => ({ default: (await import("./goal-card.tsx")).GoalCard }), null);
export const GoalDialog = deferred(async () => ({ default: (await import("./goal-dialog.tsx")).GoalDialog }), null);
