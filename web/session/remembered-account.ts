import type { Account } from "../../protocol/accounts.ts";
import { savedStores } from "../sync/saved.ts";

/** Who was signed in when the edge last said. With it the app opens offline, and online without waiting to be told. */
export const rememberedAccount = savedStores<{ account?: Account }>("account", {})("device");
