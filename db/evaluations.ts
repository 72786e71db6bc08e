import type { InferEntity } from '@mikro-orm/postgresql';
import { EvaluationEntity } from './entities/probes.ts';
import { findPage } from './core/pages.ts';
import { notFound } from '../domain/common/errors.ts';
import type { Evaluation, EvaluationPlan } from '../domain/evaluation/evaluation.ts';
import type { Page, PageRequest } from '../domain/common/page.ts';
import type { Database } from './core/database.ts';
import { newId } from './core/ids.ts';

type EvaluationLabel = Pick<Evaluation, 'name' | 'created_by'>;

export async function insertEvaluation(
  db: Database,
  { name, created_by }: EvaluationLabel,
  plan: EvaluationPlan,
): Promise<string> {
  const id = newId('evl');
  const values = [id, name, JSON.stringify(plan), created_by];
  await db.query('insert into evaluations (id, name, plan, created_by) values ($1, $2, $3, $4)', values);
  return id;
}

export async function getEvaluationRow(db: Database, id: string): Promise<Evaluation> {
  const row = await db.em.findOne(EvaluationEntity, { id });
  if (!row) throw notFound('evaluation', id);
  return toEvaluation(row);
}

/** Newest first. */
export async function listEvaluationRows(db: Database, { limit, cursor }: PageRequest): Promise<Page<Evaluation>> {
  const { items, next_cursor } = await findPage(db, EvaluationEntity, { limit, cursor }, 'desc');
  return { items: items.map(toEvaluation), next_cursor };
}

const toEvaluation = ({ plan, ...row }: InferEntity<typeof EvaluationEntity>): Evaluation => ({ ...row, ...plan });
