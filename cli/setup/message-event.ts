/**
 * Stands for the global of this name in the command's bundle. Partysocket copies each message into one, and Node's own
 * would load all of `fetch` in the middle of a turn.
 */
export class MessageEvent extends Event {
  readonly data: unknown;

  constructor(type: string, { data }: { data: unknown }) {
    super(type);
    this.data = data;
  }
}
