import type { EntityName } from '@mikro-orm/postgresql';
import type { Page, PageRequest } from '../../domain/common/page.ts';
import type { Database } from './database.ts';
import { toPage } from './rows.ts';

/** One page of an entity's rows, in the order of their ids, and without the columns in `exclude`. */
export async function findPage<Row extends { id: string }, Excluded extends keyof Row = never>(
  db: Database,
  entity: EntityName<Row>,
  { limit, cursor, ...filter }: PageRequest & NoInfer<Partial<Row>>,
  order: 'asc' | 'desc',
  exclude: Excluded[] = [],
): Promise<Page<Omit<Row, Excluded>>> {
  const after = cursor ? { id: order === 'asc' ? { $gt: cursor } : { $lt: cursor } } : {};
  // The ORM cannot check column names against a generic row. The parameters' types have checked them.
  const options = { orderBy: { id: order }, limit: limit + 1, exclude } as never;
  return toPage<Row>(await db.em.find(entity, { ...filter, ...after } as never, options), { limit });
}
