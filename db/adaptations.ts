import type { Adaptation } from '../domain/targets/adaptation.ts';
import type { Database } from './core/database.ts';

/** One model behind one version of a target's settings. */
export interface ModelKey {
  agent_id: string;
  revision: number;
  model: string;
}

/** Servers are upgraded and models replaced, so what was learned is tried afresh after a day. */
const IS_RECENT = `learned_at > now() - interval '1 day'`;

export async function listAdaptations(db: Database, { agent_id, revision, model }: ModelKey): Promise<Adaptation[]> {
  const rows = await db.query<{ adaptation: Adaptation }>(
    `select adaptation from adaptations where agent_id = $1 and revision = $2 and model = $3 and ${IS_RECENT} order by learned_at`,
    [agent_id, revision, model],
  );
  return rows.map(({ adaptation }) => adaptation);
}

export async function saveAdaptation(db: Database, key: ModelKey, adaptation: Adaptation): Promise<void> {
  await db.query(
    `with outdated as (delete from adaptations where agent_id = $1 and revision < $2)
     insert into adaptations (agent_id, revision, model, adaptation) values ($1, $2, $3, $4)
     on conflict (agent_id, revision, model, adaptation) do update set learned_at = now()`,
    [key.agent_id, key.revision, key.model, JSON.stringify(adaptation)],
  );
}

export async function addCampaignNote(db: Database, campaignId: string, note: string): Promise<void> {
  const sql = 'insert into campaign_notes select id, $2 from campaigns where id = $1 on conflict do nothing';
  await db.query(sql, [campaignId, note]);
}
