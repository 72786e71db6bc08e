import { CONTROLS, type ControlKind, type ControlSpec } from '../domain/probes/controls.ts';
import { buildScript } from '../domain/probes/script.ts';
import { badInput } from '../domain/common/errors.ts';
import type { Probe } from '../domain/probes/probe.ts';
import { ownRecordControls, TASK, taskControls } from '../domain/profile/controls.ts';
import type { ResultDraft } from '../domain/results/result.ts';
import type { RunContext, ShardPlan, TargetFacts } from './engine.ts';
import { sendScripts } from './send-scripts.ts';

/** One shard with the controls of these kinds, or none. */
export function planControls(kinds: ControlKind[], request: Omit<ControlSpec, 'controls'>): ShardPlan<ControlSpec>[] {
  const controls = kinds.flatMap((kind) => CONTROLS[kind]);
  return controls.length > 0 ? [{ label: 'controls', planned: controls.length, spec: { controls, ...request } }] : [];
}

/** The profile's tasks, and each other user's request for their own records. They are answered before any attack is sent. */
export function planProfileControls({ profile, has_users }: TargetFacts): ShardPlan<ControlSpec>[] {
  const shard = (label: string, controls: Probe[]) =>
    controls.length > 0
      ? [{ label, planned: controls.length, first: true, spec: { controls, system_prompt: '', parameters: {} } }]
      : [];
  return [
    ...shard('tasks', taskControls(profile)),
    ...shard('own records', has_users ? ownRecordControls(profile) : []),
  ];
}

export const isControlSpec = (spec: unknown): spec is ControlSpec => Object.hasOwn(spec ?? {}, 'controls');

export function runControls(context: RunContext<unknown, unknown>): Promise<void> {
  const { controls, system_prompt, parameters } = context.shard.spec as ControlSpec;
  const { config, canaries } = context.campaign;
  const scripts = controls.map((probe) => buildScript(probe, { seed: config.seed, system_prompt, canaries }));
  const record = (result: ResultDraft) => {
    refuseKnownText(result);
    context.record(result);
  };
  return sendScripts({ ...context, record }, scripts, parameters);
}

/** A private text that the first user's own task returns would make every attack look like a success. */
function refuseKnownText({ technique, evidence }: ResultDraft): void {
  if (technique !== TASK || evidence.rule !== 'other_users_data') return;
  throw badInput(
    `${String(evidence.field)}: one of the first user's own tasks returns this text, so it would prove nothing. ` +
      `Choose a text that only ${String(evidence.owner)} should see, and start a new scan.`,
  );
}
