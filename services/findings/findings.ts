import { z } from 'zod';
import type { Database } from '../../db/core/database.ts';
import {
  type FindingFilter,
  findScope,
  listFindings,
  lockFindings,
  updateFinding,
} from '../../db/findings/findings.ts';
import { notFound } from '../../domain/common/errors.ts';
import { label, listOf } from '../../domain/common/fields.ts';
import { pageRequestSchema, readPages } from '../../domain/common/page.ts';
import type { Principal } from '../../domain/common/principal.ts';
import { SEVERITIES } from '../../domain/common/taxonomy.ts';
import { type Finding, FINDING_STATES, type Triage } from '../../domain/findings/finding.ts';
import { UNTRIAGED } from '../../domain/findings/grouping.ts';

export const findingQuerySchema = pageRequestSchema.extend(
  z
    .object({
      agent_id: label(),
      campaign_id: label().describe('Only those with an example in this campaign.'),
      result_id: label().describe('Only those that this result is an example of.'),
      state: listOf(z.enum(FINDING_STATES)),
      severity: listOf(z.enum(SEVERITIES)),
      owner: label(),
    })
    .partial().shape,
);

export const readAllFindings = async (db: Database, filter: FindingFilter): Promise<Finding[]> =>
  (await Array.fromAsync(readPages((page) => listFindings(db, { ...filter, ...page })))).flat();

export async function getFinding(db: Database, id: string): Promise<Finding> {
  const [finding] = (await listFindings(db, { ids: [id], limit: 1 })).items;
  if (!finding) throw notFound('finding', id);
  return finding;
}

/** Sets a finding's owner, its state, or both. */
export function triageFinding(db: Database, id: string, by: Principal, triage: Triage): Promise<Finding> {
  const { owner, state, reason = null, expires = null } = triage;
  return db.transaction(async () => {
    const scope = await findScope(db, id);
    if (!scope) throw notFound('finding', id);
    await lockFindings(db, scope);
    if (owner !== undefined) await updateFinding(db, id, { owner: owner || null });
    if (state) {
      const decision = state === 'open' ? {} : { reason, expires, triaged_by: by.name };
      await updateFinding(db, id, { ...UNTRIAGED, ...decision, state, fixed_at: null });
    }
    return getFinding(db, id);
  });
}
