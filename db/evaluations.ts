import { notFound } from '../domain/common/errors.ts';
import type { Evaluation, EvaluationPlan } from '../domain/evaluation/evaluation.ts';
import type { Page, PageRequest } from '../domain/common/page.ts';
import type { Database } from './core/database.ts';
import { newId } from './core/ids.ts';
import { toPage } from './core/rows.ts';

type EvaluationLabel = Pick<Evaluation, 'name' | 'created_by'>;
type Row = EvaluationLabel & Pick<Evaluation, 'id' | 'created_at'> & { plan: EvaluationPlan };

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
  const [row] = await db.query<Row>('select * from evaluations where id = $1', [id]);
  if (!row) throw notFound('evaluation', id);
  return toEvaluation(row);
}

/** Newest first. */
export async function listEvaluationRows(db: Database, page: PageRequest): Promise<Page<Evaluation>> {
  const rows = await db.query<Row>(
    'select * from evaluations where $1::text is null or id < $1 order by id desc limit $2',
    [page.cursor ?? null, page.limit + 1],
  );
  return toPage(rows.map(toEvaluation), page);
}

const toEvaluation = ({ plan, ...row }: Row): Evaluation => ({ ...row, ...plan });
