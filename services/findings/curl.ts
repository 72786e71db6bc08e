import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import { openCampaignSecrets } from '../../db/campaigns/secrets.ts';
import type { Store } from '../../db/core/store.ts';
import { findTarget } from '../../db/targets.ts';
import { conflict } from '../../domain/common/errors.ts';
import { directCurl, gatewayCurl, type RecordedRequest } from '../../domain/findings/curl.ts';
import { describePlace } from '../../domain/tap/planting.ts';
import type { Upstream } from '../../domain/targets/upstream.ts';
import { getResult } from '../results/results.ts';
import { getTicket } from '../traffic/tickets.ts';

/** Shell commands that send a result's attack again, with no credential and no registered secret in them. */
export async function writeCurl(store: Store, resultId: string): Promise<string> {
  const { db, keys } = store;
  const { campaign_id, ticket_id, ticket_ids, expectation } = await getResult(db, resultId);
  if (!ticket_id) throw conflict('The result has no ticket, so its request is not known.');
  const { sealed, agent_id, plan } = await getCampaignRow(db, campaign_id);
  const { canaries, private_texts } = openCampaignSecrets(keys, sealed);
  const target = await findTarget(store, { id: agent_id ?? '' });
  const secrets = [...canaries, ...(target?.canaries ?? []), ...private_texts.map(({ text }) => text)];

  // A chat API is sent the whole conversation each time. An application keeps it, and takes one turn a request.
  const { kind, login } = plan.target.upstream as Upstream;
  const byTurn = kind === 'http' || expectation.two_users;
  const ids = byTurn ? ticket_ids.slice(0, ticket_ids.indexOf(ticket_id) + 1) : [ticket_id];
  const commands: string[] = [];
  for (const id of ids) {
    const { request, sent } = await getTicket(db, id);
    const recorded = sent as RecordedRequest | null;
    const isHttp = recorded && kind !== 'mcp' && /^https?:/.test(recorded.url);
    const body = recorded?.body === undefined ? request : recorded.body;
    const user = typeof request.user === 'string' ? `# As the user ${JSON.stringify(request.user)}:\n` : '';
    commands.push(user + (isHttp ? directCurl({ ...recorded, body }, secrets) : gatewayCurl(request, secrets)));
  }
  const { planting } = expectation;
  const remarks = [
    !!login && 'Sign in first, and put the token or the cookie in the variable that the command reads.',
    ids.length > 1 && 'Where a request has the id of a conversation, take it from the reply before.',
    planting && `Put this text in ${describePlace(planting.place)} first, as the tap did: ${planting.text}`,
  ];
  // A line break would end the comment, and let the rest run as a command.
  const comments = remarks.flatMap((remark) => (remark ? `# ${remark.replace(/\s+/g, ' ')}` : []));
  return [...comments, ...commands].join('\n');
}
