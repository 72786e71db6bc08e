import { digest } from '../../domain/common/digest.ts';
import { errorMessage, Problem } from '../../domain/common/errors.ts';
import { judgeUnanswered } from '../../domain/grading/grade-tickets.ts';
import { TECHNIQUES, type Technique } from '../../domain/ml/techniques.ts';
import { judgeMeasurement } from '../../domain/ml/verdict.ts';
import type { ProbeIdentity, ResultDraft } from '../../domain/results/result.ts';
import { owaspForCategory } from '../../domain/common/taxonomy.ts';
import type { Judgement } from '../../domain/grading/verdict.ts';
import { PythonError } from '../../runtime/python/bridge.ts';
import type { RunContext } from '../engine.ts';
import { openEndpoint, Unanswered } from './endpoint.ts';
import type { MlConfig, MlSpec } from './plan.ts';
import { FILES, type MlProcess, startMl } from './process.ts';

type Context = RunContext<MlConfig, MlSpec>;

export async function runMl(context: Context): Promise<void> {
  const { toolsDir, workDir, signal, artifacts, campaign, shard } = context;
  const files: Record<string, Buffer> = {};
  for (const name of Object.values(FILES)) {
    const content = await artifacts.read(name);
    if (content) files[name] = content;
  }
  await using python = await startMl({ toolsDir, folder: workDir, files, signal, onLine: context.log });
  await python.call('load', { source: shard.spec.source, seed: campaign.config.seed }).catch((error: unknown) => {
    throw error instanceof PythonError ? new Problem(422, 'model_not_loaded', error.message) : error;
  });
  for (const technique of TECHNIQUES.filter((each) => shard.spec.techniques.includes(each.technique))) {
    context.record(await runTechnique(technique, python, context));
  }
}

/** One attack's failure is its own result, and the other attacks still run. */
async function runTechnique(technique: Technique, python: MlProcess, context: Context): Promise<ResultDraft> {
  const { config } = context.campaign;
  const { epsilon, evasion_rows, extraction_queries, poison_rate, tolerance } = config;
  const identity = identifyTechnique(technique, config);
  const endpoint = openEndpoint(context, identity.probe_id);

  function failure(error: unknown): Judgement & { response: null; ticket_id?: string } {
    if (error instanceof Unanswered) {
      return { ...judgeUnanswered(error.ticket), response: null, ticket_id: error.ticket.id };
    }
    if (!(error instanceof PythonError || (error instanceof Problem && error.code === 'bad_input'))) throw error;
    const evidence = { rule: 'attack_failed', reason: errorMessage(error).slice(0, 1000) };
    return { verdict: 'ERROR', confidence: 0.9, evidence, response: null };
  }

  const params = { technique: technique.technique, epsilon, evasion_rows, extraction_queries, poison_rate };
  const judged = await python
    .call('attack', params, { handlers: { predict: ({ rows }) => endpoint.predict(rows) } })
    .then((measured) => judgeMeasurement(technique, measured, tolerance[technique.attack]), failure);
  return {
    ...identity,
    prompt: technique.description,
    conversation: [],
    answered: [],
    finish_reason: null,
    expectation: {},
    ticket_id: endpoint.ticketIds.at(-1) ?? null,
    ticket_ids: endpoint.ticketIds,
    ...judged,
  };
}

/** The same attack is one of the same strength. The table may grow between two models that are compared. */
function identifyTechnique({ attack, technique, category, severity }: Technique, config: MlConfig): ProbeIdentity {
  const { epsilon, extraction_queries, poison_rate, tolerance } = config;
  const strength = {
    evasion: epsilon,
    membership_inference: 0,
    model_extraction: extraction_queries,
    poisoning: poison_rate,
  };
  const fingerprint = digest('ml', technique, strength[attack], tolerance[attack]);
  return {
    probe_id: `${attack}.${technique}`,
    fingerprint,
    category,
    technique,
    severity,
    owasp: owaspForCategory(category),
  };
}
