import { z } from 'zod';
import { label } from './fields.ts';

export const pageRequestSchema = z.strictObject({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: label().optional(),
});

export type PageRequest = z.output<typeof pageRequestSchema>;

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

/** For a list that is held in memory. Without a `limit`, it comes whole. */
export const slicingSchema = z.strictObject({
  limit: z.coerce.number().int().min(1).max(1000).optional(),
  cursor: z
    .string()
    .regex(/^\d{1,9}$/, 'must be the next_cursor of an earlier page')
    .optional(),
});

export function slicePage<Item>(all: Item[], { limit, cursor }: z.output<typeof slicingSchema>): Page<Item> {
  const start = Number(cursor ?? 0);
  const end = start + (limit ?? all.length);
  return { items: all.slice(start, end), next_cursor: end < all.length ? String(end) : null };
}

/** Walks every page of a list, one in memory at a time. */
export async function* readPages<Item>(read: (page: PageRequest) => Promise<Page<Item>>): AsyncGenerator<Item[]> {
  let cursor: string | undefined;
  do {
    const page = await read({ limit: 500, ...(cursor && { cursor }) });
    yield page.items;
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
}
