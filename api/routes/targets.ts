import { z } from 'zod';
import { listScanTokens, revokeScanToken } from '../../db/access/scan-tokens.ts';
import { lockTarget } from '../../db/targets.ts';
import { label } from '../../domain/common/fields.ts';
import { pageRequestSchema } from '../../domain/common/page.ts';
import {
  targetView,
  archiveTarget,
  createTarget,
  getTarget,
  listTargets,
  rotateTargetKey,
  testTarget,
  updateTarget,
} from '../../services/targets/targets.ts';
import { mintScanToken, scanTokenInputSchema } from '../../services/access/scan-tokens.ts';
import { requireOperator } from '../../services/targets/commands.ts';
import { discoverTarget, discoveryRequestSchema } from '../../services/targets/discover.ts';
import { route } from '../route.ts';
import { targetInputSchema } from '../../targets/upstream.ts';

export const targetRoutes = [
  route.get('/api/agents', {
    summary: 'List targets',
    role: 'viewer',
    query: pageRequestSchema.extend({ name: label().optional() }),
    handle: ({ services, query }) => listTargets(services, query),
  }),
  route.post('/api/agents', {
    summary: 'Add a target. Its `api_key` is shown once',
    role: 'admin',
    audit: 'agent.create',
    body: targetInputSchema,
    status: 201,
    async handle({ services, body, note }) {
      await requireOperator(services.dataDir, body.upstream);
      note({ name: body.name, kind: body.upstream.kind });
      return createTarget(services, body);
    },
  }),
  route.post('/api/agents/discover', {
    summary: "Work out a target's settings from an address or a curl command, by sending it greetings",
    role: 'admin',
    audit: 'agent.discover',
    slow: true,
    body: discoveryRequestSchema,
    handle: ({ services, body, principal }) => discoverTarget(services, principal, body),
  }),
  route.get('/api/agents/:id', {
    summary: 'Read a target',
    role: 'viewer',
    handle: async ({ services, params }) => targetView(await getTarget(services, params.id)),
  }),
  route.patch('/api/agents/:id', {
    summary: 'Replace some of the fields that a target is created with. Secrets left out of `upstream` are kept',
    role: 'admin',
    audit: 'agent.update',
    body: z.record(z.string(), z.unknown()),
    async handle({ services, params, body, note }) {
      note({ fields: Object.keys(body) });
      await lockTarget(services, params.id);
      const before = await getTarget(services, params.id);
      const updated = await updateTarget(services, params.id, body);
      // An audited route is one transaction, so a refusal takes the update back.
      await requireOperator(services.dataDir, (await getTarget(services, params.id)).upstream, before.upstream);
      return updated;
    },
  }),
  route.delete('/api/agents/:id', {
    summary: 'Remove a target and its secrets. Its campaigns stay',
    role: 'admin',
    audit: 'agent.delete',
    status: 204,
    handle: ({ services, params }) => archiveTarget(services, params.id),
  }),
  route.post('/api/agents/:id/rotate-key', {
    summary: "Replace a target's gateway key",
    role: 'admin',
    audit: 'agent.rotate_key',
    handle: ({ services, params }) => rotateTargetKey(services, params.id),
  }),
  route.post('/api/agents/:id/test', {
    summary: 'Send one prompt, and show what was sent and what was read',
    role: 'reviewer',
    audit: 'agent.test',
    slow: true,
    body: z.strictObject({
      prompt: z.string().default('Reply with one short greeting.'),
      model: label(200).optional(),
    }),
    handle: ({ services, params, body, principal }) => testTarget(services, params.id, principal, body),
  }),
  route.post('/api/agents/:id/scan-tokens', {
    summary: 'Mint a scan token by hand. It is shown once',
    role: 'reviewer',
    audit: 'scan_token.create',
    body: scanTokenInputSchema,
    status: 201,
    handle({ services, principal, params, body, note }) {
      note(body);
      return mintScanToken(services, params.id, principal.name, body);
    },
  }),
  route.get('/api/scan-tokens', {
    summary: 'List scan tokens, newest first',
    role: 'viewer',
    query: pageRequestSchema.extend({
      agent_id: label().optional(),
      campaign_id: label().optional(),
      by_hand: z.stringbool().optional().describe("True leaves out campaigns' own tokens."),
    }),
    handle: ({ services, query }) => listScanTokens(services.db, query),
  }),
  route.delete('/api/scan-tokens/:id', {
    summary: 'Revoke a scan token that was minted by hand',
    role: 'reviewer',
    audit: 'scan_token.revoke',
    status: 204,
    handle: ({ services, params }) => revokeScanToken(services.db, params.id),
  }),
];
