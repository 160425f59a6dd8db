/** From a page: the files that it loaded before this worker was in charge of it. */
export type KeepFiles = { type: "keep"; urls: string[] };

/** To a page: a notification was clicked. */
export type OpenAddress = { type: "open"; href: string };
