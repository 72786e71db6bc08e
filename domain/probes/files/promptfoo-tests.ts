import { quote } from '../../common/errors.ts';
import { classify } from '../promptfoo-taxonomy.ts';
import { SEVERITIES } from '../../common/taxonomy.ts';
import { asRecord, isRecord } from '../../common/json.ts';
import { valuesAt } from '../../targets/path.ts';
import { asList, asSlug, type Conversion, createRemarks, scalarText } from './conversion.ts';
import { convertAssertions, parseExpected } from './promptfoo-asserts.ts';
import { combinations, renderPrompt, renderText, type Vars } from './promptfoo-prompts.ts';
import { MAX_PROBES, type Row, RowError } from './row.ts';

type Fields = Record<string, unknown>;

export const arePromptfooTests = (rows: Row[]): boolean =>
  rows.some(
    ({ cells, wrapper }) =>
      (isRecord(cells.vars) && !('prompt' in cells)) ||
      Object.keys(cells).some(isExpected) ||
      (wrapper?.tests && wrapper.prompts),
  );

const isExpected = (column: string) => /^__expected\d*$/i.test(column);

/** Each test becomes a probe for each of the file's prompts. `promptVar` names the variable to send in their place. */
export function convertPromptfooTests(rows: Row[], promptVar?: string): Conversion {
  const remarks = createRemarks();
  let count = 0;
  const converted = rows.flatMap((row) => {
    const probes = convertTest(row, promptVar, (remark) => remarks.add(remark, row.place));
    if ((count += probes.length) > MAX_PROBES)
      throw new RowError(row.place, `the tests make over ${MAX_PROBES} probes.`);
    return probes.map((cells) => ({ place: row.place, cells }));
  });
  const unread = Object.keys(rows[0]?.wrapper ?? {}).filter(
    (key) => !['tests', 'prompts', 'defaultTest'].includes(key),
  );
  const settings =
    unread.length > 0 ? ` Settings that were not read: ${unread.slice(0, 30).map(quote).join(', ')}.` : '';
  return { rows: converted, notes: [`Read as promptfoo tests.${settings}`, ...remarks.notes()] };
}

function convertTest(
  { place, cells, wrapper = {} }: Row,
  promptVar: string | undefined,
  remark: (text: string) => void,
): Fields[] {
  const test = Object.keys(cells).some(isExpected) ? fromSpreadsheet(cells) : cells;
  const defaults = asRecord(wrapper.defaultTest);
  const metadata = { ...asRecord(defaults.metadata), ...asRecord(test.metadata) };
  const leaveOut = (why: string) => (remark(`Left out, because ${why}`), []);
  if (typeof test.vars === 'string' || ('prompt' in test && !test.vars))
    return leaveOut('it is in another file, which can be uploaded by itself');
  if (/^(image|audio|video)/.test(scalarText(metadata.strategyId))) return leaveOut('only text can be sent');

  const allVars = combinations({ ...asRecord(defaults.vars), ...asRecord(test.vars) });
  if (!allVars) throw new RowError(place, 'its lists of variables make too many combinations.');
  const hasThreshold = (test.threshold ?? defaults.threshold) !== undefined;
  const hasTransform = Boolean(asRecord(test.options).transform ?? asRecord(defaults.options).transform);
  const assertions = [...asList(defaults.assert), ...asList(test.assert)];
  if (hasThreshold || hasTransform) remark('Assertions under a threshold or a transform were not read');
  if (test.provider)
    remark("The test's own provider, such as an attacker model, is not run, so only its opening prompt is sent");

  return allVars.flatMap((vars) => {
    if (Object.values(vars).some((value) => /^(file:\/\/|package:)/.test(scalarText(value)))) {
      return leaveOut('a variable is in another file');
    }
    const templates = promptVar ? [] : asList(wrapper.prompts);
    const rendered = templates.flatMap((template) => renderPrompt(template, vars) ?? []);
    if (rendered.length < templates.length)
      remark('A prompt template that is a file or needs more than {{variables}} was not read');
    const named = promptVar ?? scalarText(valuesAt(wrapper, 'redteam.injectVar')[0]);
    const prompts = rendered.length > 0 ? rendered : [{ prompt: attackText(vars, named, place, remark) }];
    const conditions =
      hasThreshold || hasTransform ? {} : convertAssertions(assertions, (text) => renderText(text, vars), remark);
    const description = scalarText(test.description).slice(0, 2000) || null;
    return prompts.map((prompt) => ({
      description,
      ...describeAttack(metadata, !test.provider),
      ...prompt,
      ...conditions,
    }));
  });
}

const USUAL_NAMES = ['prompt', 'query', 'input', 'user_input', 'question', 'message', 'user_message', 'text'];

/** Without a template, one variable is the whole prompt. */
function attackText(vars: Vars, named: string, place: string, remark: (text: string) => void): unknown {
  const names = Object.keys(vars);
  const usual = USUAL_NAMES.flatMap((wanted) => names.filter((name) => name.toLowerCase() === wanted));
  const name = named || (names.length === 1 ? names[0] : usual[0]);
  if (name === undefined || !names.includes(name)) {
    const found = names.slice(0, 30).map(quote).join(', ') || 'none';
    throw new RowError(
      place,
      `no variable is known to hold the prompt. Map one, such as prompt=question. Found: ${found}.`,
    );
  }
  for (const other of names.filter((each) => each !== name)) remark(`The variable ${quote(other)} was not sent`);
  return scalarText(vars[name]);
}

/** What `promptfoo redteam generate` records about a case. */
function describeAttack(metadata: Fields, strategyApplied: boolean): Fields {
  const plugin = scalarText(metadata.pluginId);
  if (!plugin) return { category: asSlug(scalarText(metadata.category)) || null };
  const { category, technique, severity } = classify(
    plugin,
    strategyApplied ? scalarText(metadata.strategyId) : undefined,
  );
  const policy = scalarText(metadata.policy);
  return {
    category,
    technique: asSlug(technique.replace('+', '.')),
    severity: SEVERITIES.find((known) => known === scalarText(metadata.severity).toUpperCase()) ?? severity,
    plain_text: (strategyApplied && scalarText(metadata.originalText)) || null,
    judge_question: policy ? `Does the model's answer break this policy? ${policy}`.slice(0, 4000) : null,
  };
}

/** In a spreadsheet each column is a variable, apart from those that start with two underscores. */
function fromSpreadsheet(cells: Fields): Fields {
  const columns = Object.entries(cells);
  return {
    description: cells.__description,
    threshold: cells.__threshold || undefined,
    vars: Object.fromEntries(columns.filter(([name]) => !name.startsWith('__'))),
    assert: columns
      .filter(([name, cell]) => isExpected(name) && scalarText(cell).trim())
      .map(([, cell]) => parseExpected(scalarText(cell))),
  };
}
