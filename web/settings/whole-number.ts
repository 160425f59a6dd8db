import { SlipwayError } from "../../protocol/errors.ts";
import { t } from "../language/text.ts";

/** What is typed in the field `label`. JSON would turn a typing mistake into null, which often means "no limit". */
export function wholeNumber(typed: string, label: string, least: number, most: number): number {
  const digits = typed.normalize("NFKC").trim();
  const number = Number(digits);
  if (/^\d+$/.test(digits) && number >= least && number <= most) return number;
  const message = t("“{label}” must be a whole number from {least} to {most}.", { label, least, most });
  throw new SlipwayError("invalid_request", message, t("Correct it, and try again."));
}
