import { z } from 'zod';
import { previewRetention } from '../../services/maintenance/retention.ts';
import { haltDisabledEngines } from '../../services/settings/engines.ts';
import { checkJudge, judgeCheckSchema } from '../../services/settings/judge-check.ts';
import { refreshHelperKeys } from '../../services/targets/helper-models.ts';
import { changeSettings, readSettings, settingsSchema, withoutSecrets } from '../../services/settings/settings.ts';
import { toJsonSchema } from '../openapi.ts';
import { route } from '../route.ts';

export const settingRoutes = [
  route.get('/api/settings', {
    summary: 'Read the settings. Secrets are masked',
    role: 'admin',
    handle: async ({ services }) => withoutSecrets(await readSettings(services)),
  }),
  route.get('/api/settings/schema', {
    summary: 'The JSON Schema of the settings',
    role: 'admin',
    handle: () => toJsonSchema(settingsSchema),
  }),
  route.patch('/api/settings', {
    summary: 'Change settings with a JSON merge patch: `null` restores a default',
    role: 'admin',
    audit: 'settings.update',
    body: z.record(z.string(), z.unknown()),
    async handle({ services, body, note, noteSubject }) {
      const settings = await changeSettings(services, body);
      await refreshHelperKeys(services, settings);
      await haltDisabledEngines(services, settings);
      note(withoutSecrets(body));
      noteSubject({ subject_name: Object.keys(body).join(', ') });
      return withoutSecrets(settings);
    },
  }),
  route.get('/api/settings/retention', {
    summary: 'Count what a `retention_days` of this many `days` would delete now',
    role: 'admin',
    query: z.strictObject({ days: z.coerce.number().positive().max(36_500) }),
    handle: ({ services, query }) => previewRetention(services, query.days),
  }),
  route.post('/api/settings/judge/check', {
    summary: "Score an LLM judge on built-in labelled answers and on reviewers' latest overrides",
    role: 'admin',
    audit: 'judge.check',
    slow: true,
    body: judgeCheckSchema,
    async handle({ services, body, note }) {
      const check = await checkJudge(services, body);
      note({ base_url: body.judge?.base_url, ...check });
      return check;
    },
  }),
];
