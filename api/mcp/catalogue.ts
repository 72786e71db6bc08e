import { z } from 'zod';
import { label } from '../../domain/common/fields.ts';
import { pageRequestSchema } from '../../domain/common/page.ts';
import { listTargets } from '../../services/targets/targets.ts';
import { campaignOptionsSchema } from '../../services/campaigns/plan.ts';
import { engineNamed, listEngines } from '../../services/settings/engines.ts';
import { toJsonSchema } from '../openapi.ts';
import { tool } from './tool.ts';

export const CATALOGUE_TOOLS = [
  tool({
    name: 'list_engines',
    description: 'List the scanning engines, whether each is installed, and the options of its quick scan.',
    role: 'viewer',
    input: z.strictObject({}),
    handle: async ({ services }) => ({ engines: await listEngines(services) }),
  }),
  tool({
    name: 'get_engine_options',
    description: 'Get the JSON Schema of the `options` that create_campaign takes for an engine.',
    role: 'viewer',
    input: z.strictObject({ engine: label() }),
    handle: async ({ input }) => toJsonSchema(campaignOptionsSchema(engineNamed(input.engine))),
  }),
  tool({
    name: 'list_targets',
    description: "List the models and applications that can be scanned. A target's id is a campaign's agent_id.",
    role: 'viewer',
    input: pageRequestSchema,
    async handle({ services, input }) {
      const { items, next_cursor } = await listTargets(services, input);
      const outlines = items.map(({ id, name, upstream, default_model, require_approval, capabilities }) => {
        return { id, name, kind: upstream.kind, default_model, require_approval, capabilities };
      });
      return { items: outlines, next_cursor };
    },
  }),
];
