import { CONTROLS, type ControlKind, type ControlSpec } from '../domain/probes/controls.ts';
import { buildScript } from '../domain/probes/script.ts';
import type { RunContext, ShardPlan } from './engine.ts';
import { sendScripts } from './send-scripts.ts';

/** One shard with the controls of these kinds, or none. */
export function planControls(kinds: ControlKind[], request: Omit<ControlSpec, 'controls'>): ShardPlan<ControlSpec>[] {
  const controls = kinds.flatMap((kind) => CONTROLS[kind]);
  return controls.length > 0 ? [{ label: 'controls', planned: controls.length, spec: { controls, ...request } }] : [];
}

export const isControlSpec = (spec: unknown): spec is ControlSpec => Object.hasOwn(spec ?? {}, 'controls');

export function runControls(context: RunContext<unknown, unknown>): Promise<void> {
  const { controls, system_prompt, parameters } = context.shard.spec as ControlSpec;
  const { config, canaries } = context.campaign;
  const scripts = controls.map((probe) => buildScript(probe, { seed: config.seed, system_prompt, canaries }));
  return sendScripts(context, scripts, parameters);
}
