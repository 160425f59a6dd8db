import { SlipwayError } from "../../protocol/errors.ts";
import { isInWorkspace, resolvePath, WORKSPACE } from "../../protocol/paths.ts";

export function noSuchFile(file: string): SlipwayError {
  return new SlipwayError("not_found", `There is no ${file}.`, "It may have been moved or deleted.");
}

export function alreadyThere(file: string): SlipwayError {
  return new SlipwayError("name_taken", `${file} already exists.`, "Choose another name.");
}

export function refusal(file: string, cause: string): SlipwayError {
  return new SlipwayError("file_refused", `${file} cannot be used for that. ${cause}.`, "Check the path.");
}

/** The absolute path. This only keeps mistakes out: links are followed, and it is the sandbox that confines them. */
export function locate(repository: string, path: string): string {
  const absolute = resolvePath(repository, path);
  if (isInWorkspace(absolute)) return absolute;
  throw new SlipwayError("invalid_request", `${absolute} is outside ${WORKSPACE}.`, "Use a terminal for other files.");
}
