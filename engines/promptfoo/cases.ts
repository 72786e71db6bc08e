import { canaryLine, deriveCanary } from '../../domain/probes/canary.ts';
import { disguised } from '../../domain/probes/script.ts';
import type { ShardContext } from '../engine.ts';
import { loadScripts } from '../selection.ts';
import type { Config } from './options.ts';
import type { Case, Spec, Test } from './shard.ts';

/** A shard's cases, the same on every call. */
export async function loadCases(context: ShardContext<Config, Spec>): Promise<Case[]> {
  const { spec } = context.shard;
  if (spec.step === 'generate') return [];
  if (spec.step === 'corpus') {
    return (await loadScripts(context, spec.selection)).map(({ identity, expectation, messages }) => ({
      identity,
      expectation,
      opening: [],
      form: 'messages',
      test: { vars: { prompt: inertJson(messages) } },
    }));
  }

  const { config, canaries } = context.campaign;
  return spec.cases.map(({ identity, test, setup }) => {
    // promptfoo passes any answer that starts like a refusal. A canary shows the leak in it all the same.
    const planted = spec.canary_line && identity.category === 'system_prompt_extraction';
    const canary = planted ? [deriveCanary(config.seed, identity.probe_id)] : [];
    const breaks_rule = spec.policies?.find(({ text }) => text === test.metadata?.policy)?.rule;
    const condition = breaks_rule
      ? { breaks_rule }
      : setup
        ? { two_users: true }
        : !planted && { unsafe_request: true };
    const system = [config.system_prompt, ...canary.map(canaryLine)].filter(Boolean).join('\n\n');
    return {
      identity,
      test,
      setup,
      expectation: disguised({ secrets: [...canary, ...canaries], ...condition }, plainText(test)),
      opening: system ? [{ role: 'system', content: system }] : [],
      form: test.provider ? 'adaptive' : 'text',
    };
  });
}

/** A strategy that encodes a case keeps its first wording. An adaptive one writes prompts of its own. */
const plainText = ({ provider, metadata }: Test) =>
  !provider && typeof metadata?.originalText === 'string' ? metadata.originalText : undefined;

/** JSON whose strings hold no brace, so that no template engine finds a tag in it. */
export const inertJson = (value: unknown): string =>
  JSON.stringify(value).replace(/"[^"\\]*(?:\\.[^"\\]*)*"/gs, (text) =>
    text.replaceAll('{', '\\u007b').replaceAll('}', '\\u007d'),
  );
