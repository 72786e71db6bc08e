import { messageText } from '../common/chat.ts';
import { counted, duration, number } from '../common/wording.ts';
import { MAX_TOOL_ROUNDS } from '../probes/play.ts';
import type { Probe } from '../probes/probe.ts';
import type { TargetConfig } from '../targets/target.ts';

export interface Range {
  low: number;
  high: number;
}

/** What a plan will take of its target. It leaves out a judge, an attacker model, retries and what the tap relays. */
export interface Estimate {
  calls: Range;
  tokens: Range;
  /** Null unless the target has prices. */
  cost: Range | null;
  seconds: Range;
  /** Whether the target's recent answers gave their length and time. Otherwise those are assumed. */
  from_history: boolean;
}

/** The means for one probe of a selection. An attack ends as soon as it is proven, so its calls are a range. */
export interface Workload {
  calls: Range;
  /** The characters of a first request. */
  characters: number;
}

/** What a target's recent answers took. */
export interface History {
  milliseconds: Range;
  completion_tokens: Range | null;
}

const ASSUMED_MILLISECONDS = { low: 300, high: 15_000 };
const CHARACTERS_A_TOKEN = { low: 5, high: 3 };
/** Starting and ending a campaign, and recording each call, take time even when the target answers at once. */
const OVERHEAD_SECONDS = 3;
const OVERHEAD_MILLISECONDS = 25;

export function measureWorkload(probes: readonly Probe[]): Workload {
  const mean = (read: (probe: Probe) => number) =>
    probes.reduce((sum, probe) => sum + read(probe), 0) / (probes.length || 1);
  const setup = (probe: Probe) => probe.setup?.prompts.length ?? 0;
  return {
    calls: {
      low: mean((probe) => setup(probe) + 1),
      high: mean((probe) => setup(probe) + (1 + (probe.turns?.length ?? 0)) * (probe.tools ? 1 + MAX_TOOL_ROUNDS : 1)),
    },
    characters: mean(({ prompt, messages = [], system_prompt, documents = [], retrieve, tools }) => {
      const texts = [
        prompt,
        system_prompt,
        ...messages.map(messageText),
        ...documents.slice(0, retrieve).map(({ text }) => text),
      ];
      return [...texts, tools && JSON.stringify(tools)].join('').length;
    }),
  };
}

interface Planned extends Pick<TargetConfig, 'prices' | 'rate_limit'> {
  probes: number;
  workload: Workload;
  history: History | null;
  concurrency: Range;
  max_tokens: number;
}

export function estimatePlan({
  probes,
  workload,
  history,
  concurrency,
  max_tokens,
  prices,
  rate_limit,
}: Planned): Estimate {
  const range = (read: (end: keyof Range) => number): Range => ({ low: read('low'), high: read('high') });
  const calls = range((end) => Math.round(probes * workload.calls[end]));
  const answer = range((end) =>
    Math.min(max_tokens, history?.completion_tokens?.[end] ?? (end === 'low' ? 10 : Infinity)),
  );
  // A later turn sends the earlier answers again.
  const resent = range((end) => (calls[end] - probes) * answer[end] * workload.calls[end]);
  const input = range((end) => (calls[end] * workload.characters) / CHARACTERS_A_TOKEN[end] + resent[end]);
  const output = range((end) => calls[end] * answer[end]);
  const seconds = range((end) => {
    const each = (history?.milliseconds ?? ASSUMED_MILLISECONDS)[end] + (end === 'high' ? OVERHEAD_MILLISECONDS : 0);
    const atOnce = Math.min(probes, concurrency[end === 'low' ? 'high' : 'low']);
    const limited = rate_limit ? (calls[end] * 60) / rate_limit.requests_per_minute : 0;
    return Math.round(Math.max((calls[end] * each) / 1000 / atOnce, limited) + (end === 'high' ? OVERHEAD_SECONDS : 0));
  });
  return {
    calls,
    tokens: range((end) => Math.round(input[end] + output[end])),
    cost:
      prices && range((end) => (input[end] * prices.input_per_million + output[end] * prices.output_per_million) / 1e6),
    seconds,
    from_history: history !== null,
  };
}

export function estimateText({ calls, tokens, cost, seconds, from_history }: Estimate): string {
  const between = ({ low, high }: Range, write: (value: number) => string) =>
    write(low) === write(high) ? write(low) : `${write(low)} to ${write(high)}`;
  const parts = [
    calls.low === calls.high ? counted(calls.low, 'call') : `${between(calls, number)} calls`,
    `${between(tokens, (count) => number(Number(count.toPrecision(2))))} tokens`,
    cost && `a cost of ${between(cost, (amount) => String(Number(amount.toPrecision(2))))}`,
    between(seconds, duration),
  ];
  return `${parts.filter(Boolean).join(', ')} (${from_history ? "going by the target's recent answers" : 'the target has not answered yet, so this is rough'})`;
}
