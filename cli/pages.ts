type Page<Item> = { items: Item[]; next: string | null };

/** Reads pages of at most `largest` items until there are `limit`, or no more. */
export async function readPages<Item>(
  limit: number,
  largest: number,
  read: (query: { cursor: string | undefined; limit: number }) => Promise<Page<Item>>,
): Promise<Page<Item>> {
  const found: Page<Item> = { items: [], next: null };
  do {
    const page = await read({ cursor: found.next ?? undefined, limit: Math.min(limit - found.items.length, largest) });
    found.items.push(...page.items);
    found.next = page.next;
  } while (found.next && found.items.length < limit);
  return found;
}
