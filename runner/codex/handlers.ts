import { z } from "zod";
import type { ServerNotification } from "../../protocol/codex/ServerNotification.ts";

export type Handler<Context> = (params: unknown, context: Context) => void;

export type Handlers<Context> = Partial<Record<ServerNotification["method"], Handler<Context>>>;

/** A notification that does not have the expected shape is dropped. */
export function on<Shape extends z.ZodRawShape, Context>(
  shape: Shape,
  act: (params: z.infer<z.ZodObject<Shape>>, context: Context) => void,
): Handler<Context> {
  const schema = z.object(shape);
  return (params, context) => {
    const parsed = schema.safeParse(params);
    if (parsed.success) act(parsed.data, context);
  };
}

export function handle<Context>(
  handlers: Partial<Record<string, Handler<Context>>>,
  method: string,
  params: unknown,
  context: Context,
): void {
  if (Object.hasOwn(handlers, method)) handlers[method]?.(params, context);
}
