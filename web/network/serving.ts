import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ResponseOf, RouteName } from "../../protocol/api.ts";
import type { Input } from "../../protocol/client.ts";
import { client } from "../sync/client.ts";

const POLL_MS = 2000;

/** Nothing announces what a sandbox listens on or prints, so an awake task is asked while its panel is in view. */
export function usePolled<Name extends RouteName>(
  name: Name,
  input: Input<Name>,
  isAwake: boolean,
): UseQueryResult<ResponseOf<Name>> {
  return useQuery({
    queryKey: [name, input, isAwake],
    queryFn: ({ signal }) => client.call(name, { ...input, signal }),
    placeholderData: (previous) => previous,
    refetchInterval: isAwake && POLL_MS,
  });
}
