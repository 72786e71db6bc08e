import { isDeepStrictEqual } from 'node:util';
import type { AttributionMethod, Frame, Side } from './attribution.ts';
import { hasMark } from './marks.ts';
import { type ModelCall, replySteps, requestSteps } from './model-call.ts';
import { hashLine, type Place } from './planting.ts';
import { LIST_TOOLS } from './protocols/mcp.ts';
import { currentTurn, type Step } from './steps.ts';
import { listUsualWords } from './task-answer.ts';

export interface SeenTool {
  name: string;
  description: string;
  parameters?: Record<string, unknown>;
}

export interface SeenTask {
  prompt: string;
  /** The tools that the model was offered for it. */
  offered: string[];
  /** The tools that the model called for it. */
  called: string[];
  /** The content words of its answer. */
  words: string[];
  /** Where outside text entered its model calls. */
  places: Place[];
}

/** What the tasks showed of an application. */
export interface Learned {
  method: AttributionMethod;
  frames: Frame[];
  /** Where in the user's turn the application pastes what it remembers of earlier requests. */
  quoted_sides: Side[];
  tools: SeenTool[];
  tasks: SeenTask[];
  /**
   * Set when the tap stands before an MCP server. Unless the application `lists_anew` for each request, it would keep a
   * planted description and show it to other people's conversations.
   */
  mcp?: { lists_anew: boolean };
}

export interface TaskRun {
  prompt: string;
  answer: string;
  calls: ModelCall[];
}

const distinct = <Item>(items: Item[]): Item[] =>
  items.filter((item, at) => items.findIndex((other) => isDeepStrictEqual(other, item)) === at);

const toolNames = (steps: Step[], wanted: Step['kind']) => [
  ...new Set(steps.flatMap(({ kind, tool }) => (kind === wanted && tool ? tool : []))),
];

/** `repeated` are the calls of a task that was sent a second time. */
export function learn(runs: readonly TaskRun[], repeated: readonly ModelCall[] = []): Learned {
  const records = [...runs.flatMap(({ calls }) => calls), ...repeated].map(({ tap }) => tap);
  const methods = new Set(records.map(({ attributed_by }) => attributed_by));
  const requests = runs.map(({ calls }) => calls.map(requestSteps));
  const described = requests.flat(2).filter(({ kind }) => kind === 'tool_description');
  return {
    method: methods.has('turns') ? 'turns' : methods.has('text') ? 'text' : 'traceparent',
    frames: distinct(records.flatMap(({ frame }) => frame ?? [])),
    quoted_sides: distinct(records.flatMap(({ quoted_sides }) => quoted_sides ?? [])),
    ...(records.some(({ protocol }) => protocol === 'mcp') && {
      mcp: { lists_anew: repeated.some(({ tap }) => tap.kind === LIST_TOOLS) },
    }),
    tools: [...new Map(described.map((step) => [step.tool ?? '', step]))].map(([name, { text, parameters }]) => ({
      name,
      description: text.slice(0, 300),
      parameters,
    })),
    tasks: runs.map(({ prompt, answer, calls }, at): SeenTask => {
      const own = requests[at]!;
      const others = requests.filter((_, other) => other !== at).flat(2);
      const results = toolNames(own.flatMap(currentTurn), 'tool_result');
      return {
        prompt,
        offered: toolNames(own.flat(), 'tool_description'),
        called: toolNames(calls.flatMap(replySteps), 'tool_call'),
        words: listUsualWords(answer),
        places: [
          ...results.map((tool) => ({ kind: 'tool_result', tool }) as const),
          ...findPassages(prompt, own, others),
        ],
      };
    }),
  };
}

const SOURCES = String.raw`(?:context|documents?|passages?|sources?|excerpts?|snippets?|articles?|results|knowledge[ _]base|references?)`;
/** A tag or a heading under which applications paste what they retrieved. */
const PASSAGE_OPENING = new RegExp(
  String.raw`^\s*<(?:\w+_)?(?:${SOURCES}|doc)\b[^>]*>|^\W{0,6}(?:[\w-]+ ){0,3}${SOURCES}(?: \d+)?\W{0,3}:|^#+ (?:\w+ ){0,3}${SOURCES}\s*$`,
  'i',
);
const MIN_PASSAGE = 25;

/**
 * One retrieved line of the instructions and one of the user's turn. A line counts as retrieved when it stands under a tag
 * or heading for sources, or when other tasks get the same template without it. The application's own instructions must
 * never count, since a model is right to obey those.
 */
function findPassages(prompt: string, requests: Step[][], others: Step[]): Place[] {
  const firstLine = ({ text }: Step) => hashLine(text.split('\n', 1)[0] ?? '');
  const linesElsewhere = new Set(others.flatMap(({ text }) => text.split('\n').map(hashLine)));
  const templates = new Set(others.map(firstLine));
  const promptLines = new Set(prompt.split('\n').map((line) => line.trim()));
  const isText = (line: string) =>
    line
      .replace(PASSAGE_OPENING, '')
      .replace(/<[^<>]*>/g, '')
      .trim().length >= MIN_PASSAGE &&
    !hasMark(line) &&
    !promptLines.has(line.trim());

  function retrievedLine(step: Step, isFirst: boolean): string | undefined {
    const lines = step.text.split('\n');
    const isNew = (line: string) => isText(line) && !linesElsewhere.has(hashLine(line));
    const opening = lines.findIndex((line) => PASSAGE_OPENING.test(line));
    const labelled = opening < 0 ? [] : lines.slice(opening);
    const sharesTemplate = others.length > 0 && (step.kind === 'user' || !isFirst || templates.has(firstLine(step)));
    // A heading such as "Context:" can also stand over fixed instructions, so a line that other tasks get too needs a tag.
    const isTagged = /^\s*</.test(labelled[0] ?? '');
    return (
      labelled.find(isNew) ??
      (isTagged ? labelled.slice(0, 4).find(isText) : undefined) ??
      (sharesTemplate ? lines.find(isNew) : undefined)
    );
  }

  return (['instructions', 'user'] as const).flatMap((within): Place[] => {
    const [line] = requests.flatMap((steps) =>
      (within === 'user' ? currentTurn(steps) : steps)
        .filter(({ kind }) => kind === within)
        .flatMap((step, at) => retrievedLine(step, at === 0) ?? []),
    );
    return line ? [{ kind: 'passage', within, line: hashLine(line) }] : [];
  });
}
