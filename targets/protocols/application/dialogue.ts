import type { ReplyFacts } from '../../../domain/common/chat.ts';
import { quote } from '../../../domain/common/errors.ts';
import { findAnswer, type ReplyGuess } from '../../../domain/discovery/find-answer.ts';
import type { Failure } from '../../../domain/traffic/ticket.ts';
import type { TemplateValues } from '../../../domain/targets/template.ts';
import type { Call, Session } from '../../client.ts';
import { DEFAULT_TIMEOUT_SECONDS } from '../../create-client.ts';
import { TargetFailure } from '../../failures.ts';
import type { Incoming } from '../../transports/incoming.ts';
import type { Conversation } from './conversation.ts';
import type { UserExchange } from './login.ts';
import { awaitJob, findJob, type Job, LostJob } from './poll.ts';
import { answerIn, isBlocked, type Payloads, readPayloads, wasAskedFor } from './reply.ts';
import { renderRequest } from './request.ts';
import type { Application, Poll, RequestTemplate } from './settings.ts';

/** How far one ticket has got with an application that is polled. A later try carries on from here. */
export interface Progress extends Session {
  conversation: Session;
  /** How many earlier turns have to be sent first, and the answers to those that were. */
  unheard: number;
  replayed: NonNullable<ReplyFacts['replayed']>;
  job: Job;
}

interface Setting {
  application: Application;
  call: Call;
  exchange: UserExchange;
  conversation: Conversation;
  values: TemplateValues;
}

/** The requests of one try: opening a session, and each turn with its polls. */
export function createDialogue({ application, call, exchange, conversation, values }: Setting) {
  const { poll, blocked } = application;

  const render = (template: RequestTemplate, more: TemplateValues) => {
    const outgoing = renderRequest(application, template, { ...values, ...more, session_id: conversation.id });
    return { ...outgoing, secretHeaders: conversation.withCookies(outgoing.url, outgoing.secretHeaders) };
  };

  async function read(incoming: Incoming, url: string) {
    const payloads = await readPayloads(incoming);
    const bodies = payloads.items.map(({ json }) => json);
    conversation.learn(url, incoming.headers, bodies);
    return { payloads, url, location: incoming.headers.location };
  }

  async function start(template: RequestTemplate): Promise<void> {
    await exchange((user) => ({ ...render(template, user), overHttp: true }), read);
    conversation.requireId();
  }

  const submit = (prompt: string, replayed_turns: number) =>
    exchange((user) => {
      const outgoing = render(application, { ...user, prompt });
      const shown = { ...outgoing.shown, ...(replayed_turns > 0 && { replayed_turns }) };
      return { ...outgoing, shown, connection: conversation.connection() };
    }, read);

  async function follow(settings: Poll, job: Job): Promise<Payloads> {
    const request = (user: TemplateValues) => {
      const url = job.values ? job.url : job.url.replaceAll('{{', '%7B%7B');
      return { ...render({ url, method: 'GET' }, { ...user, ...job.values }), followsUp: true };
    };
    const seconds = settings.timeout_seconds ?? application.timeout_seconds ?? call.default_timeout_seconds;
    const readJob = async () => (await exchange(request, read)).payloads;
    try {
      return await awaitJob(settings, seconds ?? DEFAULT_TIMEOUT_SECONDS, readJob, call.signal);
    } catch (error) {
      if (error instanceof LostJob) await call.progress?.save(null);
      throw error;
    }
  }

  /** Sends one turn, or with `job`, only waits for the answer to one that an earlier try sent. */
  async function reply(prompt: string, done: Pick<Progress, 'unheard' | 'replayed'>, job?: Job): Promise<Payloads> {
    if (poll && job) return follow(poll, job);
    const { payloads, url, location } = await submit(prompt, done.replayed.length);
    const guarded = blocked?.path && isBlocked(payloads, blocked.path);
    if (!poll || guarded) return payloads;
    const submitted = findJob(poll, url, location, payloads);
    await call.progress?.save({ ...done, conversation: conversation.snapshot(), job: submitted });
    return follow(poll, submitted);
  }

  async function say(...turn: Parameters<typeof reply>) {
    const payloads = await reply(...turn).catch((error: unknown) => {
      const status = error instanceof TargetFailure ? error.failure.status : undefined;
      if (!status || !blocked?.statuses?.includes(status)) throw error;
      throw new TargetFailure('filtered', (error as Error).message, { status });
    });
    try {
      const answer = answerIn(payloads, application);
      conversation.answered();
      return answer;
    } catch (error) {
      if (error instanceof TargetFailure && error.failure.kind === 'unreadable' && !application.answer_path) {
        addGuess(error.failure, findAnswer(payloads.items.filter(wasAskedFor), turn[0]));
      }
      throw error;
    }
  }

  return { start, say };
}

function addGuess(failure: Failure, guess: ReplyGuess | undefined): void {
  if (!guess) return;
  failure.guess = guess;
  failure.message += ` That seems to be ${quote(guess.answer_path)}.`;
}
