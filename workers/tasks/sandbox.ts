import type { z } from "zod";
import type { Bytes } from "../../protocol/channel.ts";
import type { ChannelRequest } from "../../protocol/channel-link.ts";
import { unwrap } from "../objects/outcome.ts";
import { connect } from "../objects/peers.ts";
import { newChannelNumber } from "./channels.ts";
import { findTask, type TaskAddress } from "./lookup.ts";
import { taskMachine } from "./machine/decide.ts";

/** Puts a request to a task's sandbox, which wakes for it. */
export async function askSandbox<Answer extends z.ZodType>(
  address: TaskAddress,
  request: ChannelRequest,
  answer: Answer,
  upload?: Bytes,
): Promise<z.output<Answer>> {
  const task = await findTask(address);
  return answer.parse(JSON.parse(unwrap(await task.ask(request, upload?.buffer))));
}

export async function connectToSandbox(address: TaskAddress, request: ChannelRequest): Promise<Response> {
  return connect(await findTask(address), { role: "channel", channel: newChannelNumber(), request });
}

export async function workingDirectoryOf(address: TaskAddress): Promise<string> {
  return taskMachine.head(await (await findTask(address)).read()).workingDirectory;
}
