import ipaddr from "ipaddr.js";
import { SlipwayError } from "../../protocol/errors.ts";
import type { RouteSpec } from "../../protocol/routes/spec.ts";
import type { Http } from "../bindings.ts";
import { clientAddress } from "./origins.ts";

const RATES = {
  signIn: { binding: "LOW_RATE", what: "attempts to sign in" },
  costly: { binding: "LOW_RATE", what: "costly requests" },
  busy: { binding: "HIGH_RATE", what: "requests of this kind" },
} as const;

/** One subscriber has a whole /64 of IPv6. */
function networkOf(address: string | null): string {
  if (!address || !ipaddr.isValid(address)) return "unknown";
  const bytes = ipaddr.process(address).toByteArray();
  return bytes.slice(0, 8).join(".");
}

/** Counts a request against its person, or else against where it came from. */
export async function limitRate(http: Http, rate: NonNullable<RouteSpec["rate"]>, person?: string): Promise<void> {
  const { binding, what } = RATES[rate];
  const { success } = await http.env[binding].limit({ key: `${rate}:${person ?? networkOf(clientAddress(http))}` });
  if (success) return;
  http.header("retry-after", "60");
  throw new SlipwayError(
    "too_many_requests",
    `There have been too many ${what} from ${person ? "you" : "this address"} in a minute.`,
    "Wait a minute, then try again.",
  );
}
