// What later.tsx loads, as one part.
export { Queue } from "../queue/queue.tsx";
export { PendingRequests } from "../requests/pending-requests.tsx";
export { RequestRow } from "../requests/request-row.tsx";
export { Output } from "./items/item.tsx";
export { ItemView } from "./items/views.ts";
