import type { Identity } from "../../protocol/delivery.ts";
import type { Person } from "../../protocol/values.ts";

/** A person's own address is not Slipway's to publish. Git refuses a name that is all punctuation. */
export function identityOf({ id, name }: Person): Identity {
  return { name: /[^\s.,:;<>"\\']/.test(name) ? name : id, email: `${id}@users.slipway.invalid` };
}
