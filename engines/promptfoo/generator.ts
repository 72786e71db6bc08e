import { badInput, forbidden, quote } from '../../domain/common/errors.ts';
import type { Helper, PlanContext } from '../engine.ts';
import type { Options, Settings } from './options.ts';

const OPENAI = 'https://api.openai.com/v1';
const PROGRAM = /^(exec|file|golang|package|python|ruby):|\.[cm]?[jt]s$/;

/** A model behind the gateway, a program that promptfoo runs itself, or nothing when none is configured. */
export function chooseGenerator(context: PlanContext<Options, Settings>): { helper?: Helper; program?: string } {
  const { options, settings } = context;
  const provider = options.generation_provider ?? settings.generation_provider;
  const field = `${options.generation_provider ? 'options' : 'integrations.promptfoo'}.generation_provider`;
  const ownAddress = options.generation_base_url;
  if (ownAddress && options.generation_agent_id) {
    throw badInput('options.generation_agent_id: give this or generation_base_url, not both.');
  }

  if (provider && PROGRAM.test(provider) && !provider.startsWith('openai:')) {
    if (options.generation_provider && !context.isAdmin) {
      throw forbidden(`${field}: only an admin may choose a program or a file on the server.`);
    }
    if (!options.generation_agent_id && !ownAddress) return { program: provider };
  }

  if (options.generation_agent_id) {
    const model = options.generation_provider && providerModel(field, options.generation_provider);
    return { helper: { agent_id: options.generation_agent_id, model } };
  }
  const model = provider && providerModel(field, provider);
  if (settings.generation_agent_id && !ownAddress) return { helper: { agent_id: settings.generation_agent_id, model } };
  if (!model) return {};

  const configured = settings.generation_base_url ?? OPENAI;
  const base_url = ownAddress ?? configured;
  if (ownAddress || !(settings.generation_base_url || settings.generation_api_key)) {
    context.requireTrustedHost('options.generation_base_url', base_url);
  }
  // The stored key goes to the address that it was stored for, and to no other.
  const api_key = options.generation_api_key ?? (base_url === configured ? settings.generation_api_key : undefined);
  if (base_url === OPENAI && !api_key) {
    throw badInput(`${field}: also give generation_base_url, or generation_api_key for OpenAI.`);
  }
  return { helper: { base_url, api_key, model } };
}

function providerModel(field: string, provider: string): string {
  const model = /^openai:(?:chat:)?(.+)$/.exec(provider)?.[1] ?? (provider.includes(':') ? undefined : provider);
  if (model) return model;
  throw badInput(
    `${field}: expected openai:chat:<model>, not ${quote(provider)}. Generation goes through the gateway: ` +
      'for another kind of API, add it as an agent and set generation_agent_id.',
  );
}
