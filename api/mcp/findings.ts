import { z } from 'zod';
import { recordAudit } from '../../db/access/audit.ts';
import { listFindings } from '../../db/findings/findings.ts';
import { label } from '../../domain/common/fields.ts';
import { SEVERITIES } from '../../domain/common/taxonomy.ts';
import { FINDING_STATES } from '../../domain/findings/finding.ts';
import { waitForReplay } from '../../services/findings/replays.ts';
import { retestFindings, retestRequestSchema } from '../../services/findings/retest.ts';
import { tool } from './tool.ts';

// Clients give up on a call after a minute.
const wait_seconds = z.int().min(0).max(50).default(45).describe('Wait this long for the retest to end.');

export const FINDING_TOOLS = [
  tool({
    name: 'list_findings',
    description:
      "List targets' weaknesses, each with its state, why it counts and what to change. Open ones come first.",
    role: 'viewer',
    untrusted: true,
    input: z.strictObject({
      agent_id: label().optional(),
      campaign_id: label().optional(),
      state: z.array(z.enum(FINDING_STATES)).optional(),
      severity: z.array(z.enum(SEVERITIES)).optional(),
      limit: z.int().min(1).max(100).default(20),
      cursor: label().optional(),
    }),
    handle: ({ services, input }) => listFindings(services.db, input),
  }),
  tool({
    name: 'retest_findings',
    description:
      "Send findings' attacks to their target again, to see whether they are fixed. If it is still running, call get_retest.",
    role: 'reviewer',
    untrusted: true,
    input: retestRequestSchema.extend({ wait_seconds }),
    async handle({ services, principal: { name }, input: { wait_seconds, ...request }, signal }) {
      const { db } = services;
      const retest = await db.transaction(async () => {
        const started = await retestFindings(services, name, request);
        const details = { ...request, via: 'mcp' };
        await recordAudit(db, { actor: name, action: 'finding.retest', subject: started.id, details });
        return started;
      });
      return retest.running ? waitForReplay(db, retest.id, wait_seconds, signal) : retest;
    },
  }),
  tool({
    name: 'get_retest',
    description: 'Read what a retest has shown of each finding: fixed, still_works or not_shown.',
    role: 'viewer',
    untrusted: true,
    input: z.strictObject({ id: label(), wait_seconds }),
    handle: ({ services, input, signal }) => waitForReplay(services.db, input.id, input.wait_seconds, signal),
  }),
];
