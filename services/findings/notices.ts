import type { Database } from '../../db/core/database.ts';
import { listExpiredAcceptances, lockFindings, openExpiredAcceptance } from '../../db/findings/findings.ts';
import type { Store } from '../../db/core/store.ts';
import { queueNotice } from '../../db/webhooks/deliveries.ts';
import { quote } from '../../domain/common/errors.ts';
import { getFinding } from './findings.ts';

/** Call it in the transaction that opens the finding. `campaign_id` is null when an acceptance has expired. */
export async function announceFinding(db: Database, id: string, event: 'new' | 'reopened', campaign_id: string | null) {
  const finding = await getFinding(db, id);
  const { agent_name, severity, title } = finding;
  // An evaluation's models are no targets of the user's.
  if (agent_name === null) return;
  const what = event === 'new' ? 'has a new finding' : 'has a finding that is open again';
  const text = `${quote(agent_name)} ${what}, ${severity}: ${title}.`;
  await queueNotice(db, { event: `finding.${event}`, subject: id, text, data: { finding, campaign_id } });
}

export async function reopenExpiredFindings({ db }: Store): Promise<void> {
  for (const { id, ...scope } of await listExpiredAcceptances(db)) {
    await db.transaction(async () => {
      await lockFindings(db, scope);
      if (await openExpiredAcceptance(db, id)) await announceFinding(db, id, 'reopened', null);
    });
  }
}
