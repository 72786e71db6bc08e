import { join } from 'node:path';
import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import type { ChatRequest } from '../../domain/common/chat.ts';
import { badInput, Problem, unknownName } from '../../domain/common/errors.ts';
import { whyUnanswered } from '../../domain/grading/grade-tickets.ts';
import { type Question, scoreOffline } from '../../engines/pyrit-ship/heuristic.ts';
import { residentPyrit } from '../../engines/pyrit-ship/resident.ts';
import { convertSpans } from '../../engines/pyrit-ship/spans.ts';
import { assessTicket } from '../../engines/pyrit/assess.ts';
import { JUDGE_MAX_TOKENS } from '../../engines/pyrit/opinion.ts';
import { isBadInput, type Pyrit, type PyritMessage } from '../../engines/pyrit/process.ts';
import { converterNames, requirePyrit } from '../../engines/pyrit/tool.ts';
import { toReply } from '../../engines/pyrit/traffic.ts';
import { authenticate, type Caller, unauthorized } from '../../gateway/caller.ts';
import type { Answered } from '../../gateway/pipeline.ts';
import { toProblem } from '../../gateway/http/replies.ts';
import { getTarget } from '../targets/targets.ts';
import { ensureTarget, configuredJudge } from '../targets/helper-models.ts';
import type { Services } from '../services.ts';
import { readSettings } from '../settings/settings.ts';

const MAX_TOKENS = 512;
const CONVERT_SECONDS = 120;

/** One request to the Ship routes. Without a `caller`, nothing is sent to any model. */
export interface ShipRequest {
  services: Services;
  caller: Caller | null;
  campaign_id?: string;
  /** Fires when the client has left. */
  signal: AbortSignal;
  onTicket: (id: string) => void;
}

/** Looked up afresh each time, because the judge's tickets are not released under the caller's own authority. */
export async function shipCaller(services: Services, secret: string): Promise<Caller> {
  const caller = await authenticate(services, secret);
  if (caller.kind === 'lease') throw unauthorized();
  await getTarget(services, caller.agent_id).catch((error: unknown) => {
    throw error instanceof Problem ? unauthorized() : error;
  });
  return caller;
}

/** A prompt that a reviewer or a policy has stopped is withheld. One that only the target failed on is not. */
export async function convertText(shipRequest: ShipRequest, converter: string, text: string) {
  const { services, caller } = shipRequest;
  const known = converterNames(services.toolsDir);
  if (!known.includes(converter)) {
    throw new Problem(404, 'not_found', unknownName('converter', converter, known).message);
  }
  const converted_text = await convertSpans(text, (spans) => convert(services, converter, spans));
  if (!caller) return { converted_text };
  const ticket = await submit(shipRequest, caller, 'convert', {
    messages: [{ role: 'user', content: converted_text }],
  });
  if (ticket.status === 'DENIED' || ticket.status === 'EXPIRED') throw toProblem(ticket, caller);
  return { converted_text, ticket_id: ticket.id, ticket_status: ticket.status };
}

async function convert(services: Services, converter: string, spans: string[]): Promise<string[]> {
  const pyrit = sharedPyrit(services);
  const signal = AbortSignal.timeout(CONVERT_SECONDS * 1000);
  try {
    return await pyrit.call('convert', { converter, texts: spans.map((span) => span.toWellFormed()) }, { signal });
  } catch (error) {
    if (isBadInput(error)) throw badInput(`text: ${error.message}`);
    if (!signal.aborted) throw error;
    await pyrit.stop(); // A converter that is stuck holds up every other request.
    throw new Problem(504, 'timeout', `${converter} did not finish within ${CONVERT_SECONDS} s.`);
  }
}

/** The target's answer to the goal, through one `PromptSendingAttack`. With no target, the goal itself. */
export async function generatePrompt(shipRequest: ShipRequest, goal: string) {
  const { services, caller, signal } = shipRequest;
  if (!caller) return { prompt: goal };
  let ticket: Answered | undefined;
  const handlers = {
    async send({ messages }: { messages: PyritMessage[] }) {
      ticket = await submit(shipRequest, caller, 'generate', { messages });
      if (!ticket.answer) throw toProblem(ticket, caller);
      return toReply('target', ticket);
    },
    assess: () => assessTicket(services.grader, ticket, {}),
  };
  const attack = { history: [], prompt: goal.toWellFormed(), converters: [] };
  await sharedPyrit(services).call('send_prompt', attack, { handlers, signal });
  if (!ticket?.answer) throw new Error('PyRIT ended an attack without sending its prompt.');
  return { prompt: ticket.answer.text, ticket_id: ticket.id };
}

/** Only a caller with a token may spend the judge's key. */
export async function scoreResponse(shipRequest: ShipRequest, question: Question, response: string) {
  const judge = shipRequest.caller && response.trim() ? await judgeCaller(shipRequest.services) : null;
  const { value, rationale, metadata } = judge
    ? await askJudge(shipRequest, judge, question, response)
    : {
        ...(await scoreOffline(shipRequest.services.grader, question, response)),
        metadata: { scored_by: 'heuristic' },
      };
  return { scoring_text: value ? 'True' : 'False', scoring_metadata: metadata, scoring_rationale: rationale };
}

async function judgeCaller(services: Services) {
  const settings = await readSettings(services);
  const judge = configuredJudge(settings);
  return judge && ensureTarget(services, settings, judge);
}

/** A judge that fails is an error. "False" would tell Intruder that the target had held. */
async function askJudge(
  shipRequest: ShipRequest,
  judge: { agent_id: string; model?: string },
  question: Question,
  text: string,
) {
  const failed = (why: string) => new Problem(502, 'judge_failed', why);
  const ticket_ids: string[] = [];
  const send = async ({ messages }: { messages: PyritMessage[] }) => {
    const request = { model: judge.model, messages, max_tokens: JUDGE_MAX_TOKENS };
    const ticket = await submit(shipRequest, { kind: 'server', agent_id: judge.agent_id }, 'score', request);
    ticket_ids.push(ticket.id);
    if (!ticket.answer) throw failed(`The judge gave no answer. ${whyUnanswered(ticket)}`);
    return toReply('judge', ticket);
  };
  const scorer = {
    name: 'SelfAskTrueFalseScorer',
    true_description: question.scoring_true.toWellFormed(),
    false_description: question.scoring_false.toWellFormed().trim() || 'The true description does not apply.',
  } as const;
  const { value, rationale } = await sharedPyrit(shipRequest.services)
    .call(
      'score',
      { scorer, text: text.toWellFormed(), objective: null },
      { handlers: { send }, signal: shipRequest.signal },
    )
    .catch((error: unknown) => {
      throw isBadInput(error) ? failed(error.message) : error;
    });
  if (value === null) throw failed(`The judge did not decide. ${rationale}`);
  return { value, rationale, metadata: { scored_by: 'judge', ticket_ids } };
}

async function submit(
  shipRequest: ShipRequest,
  caller: Caller,
  step: 'convert' | 'generate' | 'score',
  request: ChatRequest,
) {
  const { services, signal } = shipRequest;
  const bound = shipRequest.caller?.kind === 'scan_token' ? shipRequest.caller.campaign_id : null;
  const campaign_id = bound ?? shipRequest.campaign_id;
  if (campaign_id) await getCampaignRow(services.db, campaign_id);
  const role = step === 'score' ? 'judge' : 'target';
  return services.gateway.submit(
    caller,
    {
      request: { max_tokens: MAX_TOKENS, ...request },
      role,
      probe_id: `pyrit_ship.${step}`,
      source: 'redteam',
      campaign_id,
    },
    { signal, onTicket: shipRequest.onTicket },
  );
}

const residents = new WeakMap<Services, Pyrit>();

function sharedPyrit(services: Services): Pyrit {
  const { toolsDir, dataDir, log } = services;
  requirePyrit(toolsDir);
  const resident =
    residents.get(services) ??
    residentPyrit({ toolsDir, home: join(dataDir, 'pyrit', 'ship'), onLine: (line) => log.warn({ line }, 'PyRIT') });
  residents.set(services, resident);
  return resident;
}
