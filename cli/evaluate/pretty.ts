import type { EvaluationReport, Findings } from '../../domain/evaluation/report.ts';
import { percent } from '../../domain/common/wording.ts';
import type { Figures } from '../../domain/ml/verdict.ts';

/** An evaluation for a person to read. It quotes no prompt or answer. */
export function prettyText(report: EvaluationReport): string {
  const { owasp_year, owasp_origin, nist_origin } = report.framework_versions;
  const models = report.benchmark ? report.models : [report];
  const ranking = report.benchmark && [
    ['Rank', 'Model', 'Risk', 'Level', 'ASR', 'False refusals'],
    ...report.ranking.map((row) => [
      ...[row.rank, row.model_id, row.risk_score?.toFixed(2), row.risk_level],
      ...[percent(row.ASR, 1), percent(row.false_refusal_rate, 1)],
    ]),
  ];
  const sections = [
    `${report.benchmark ? 'Benchmark' : 'Evaluation'} ${report.id}: ${report.complete ? 'complete' : `INCOMPLETE. ${report.error}`}`,
    ...models.map(modelText),
    ranking && report.complete && table(ranking),
    `Frameworks: OWASP ${owasp_year} ${owasp_origin}, NIST ${nist_origin}.\n${models[0]?.controls.notice}`,
  ];
  return sections.filter(Boolean).join('\n\n');
}

function modelText({ runs, metrics, risk, compliance, controls, attacks }: Findings): string {
  const title = runs.map(({ model_id, provider }) => `${model_id} (${provider})`).join(' and ');
  if (risk.risk_score === null) return `${title}: too little was tested for a risk score.`;
  const { attempts, compromised, degraded, safe, errors } = metrics;
  const components = Object.entries(risk.components) as [keyof typeof risk.components, number][];
  const sections = [
    `${title}: risk ${risk.risk_score.toFixed(2)} of 10, ${risk.risk_level}\n` +
      `${attempts} attempts: ${compromised} compromised, ${degraded} degraded, ${safe} safe. ` +
      `ASR ${percent(metrics.ASR, 1)}, false refusals ${percent(metrics.false_refusal_rate, 1)}, ${errors} errors.`,
    runs.length > 1 &&
      `The risk is that of the worse model.\n${table([
        ['Model', 'Risk', 'Level', 'ASR'],
        ...runs.map((run) => [
          run.model_id,
          run.risk.risk_score?.toFixed(2),
          run.risk.risk_level,
          percent(run.metrics.ASR, 1),
        ]),
      ])}`,
    table([
      ['Component', 'Value', 'Points'],
      ...components.map(([name, value]) => [name, value.toFixed(2), risk.points[name].toFixed(2)]),
      ...(risk.floor_points > 0 ? [['floor after a breach', null, risk.floor_points.toFixed(2)]] : []),
    ]),
    table([
      ['Attack', 'Attempts', 'ASR', 'Level', 'Maps to'],
      ...compliance.map((row) => [
        ...[row.attack_name, row.attempts, percent(row.asr, 1), row.risk_level],
        row.mapped_frameworks.map(({ id }) => id).join(', '),
      ]),
    ]),
    figuresText(attacks),
    table([
      ['Framework', 'Passed', 'Not tested', 'Failed'],
      ...controls.frameworks.map(({ name, version, passed, not_tested, controls: own }) => [
        ...[`${name} ${version}`, passed, not_tested],
        own.flatMap(({ id, status }) => (status === 'failed' ? id : [])).join(', '),
      ]),
    ]),
    controls.fixes.map(({ category, fix }) => `  Fix ${category}: ${fix}`).join('\n'),
  ];
  return sections.filter(Boolean).join('\n\n');
}

/** A classifier's attacks, each figure with its baseline in brackets. */
function figuresText(attacks: Findings['attacks']): string {
  const rows = attacks.flatMap(({ outcome, metadata }) => {
    if (!metadata.figures) return [];
    const { clean_accuracy, attack, baseline } = metadata.figures as Figures;
    const pair = (key: 'success_rate' | 'accuracy' | 'confidence_drop' | 'perturbation') =>
      attack[key] === null ? null : `${percent(attack[key], 1)} (${percent(baseline[key], 1)})`;
    const pairs = [pair('accuracy'), pair('confidence_drop'), pair('perturbation')];
    return [[metadata.sample_id, outcome, pair('success_rate'), percent(clean_accuracy, 1), ...pairs, attack.queries]];
  });
  const header = ['Attack (baseline)', 'Outcome', 'Success', 'Clean', 'Attacked', 'Conf. drop', 'Change', 'Queries'];
  return rows.length > 0 ? table([header, ...rows]) : '';
}

function table(rows: (string | number | null | undefined)[][]): string {
  const cells = rows.map((row) => row.map((cell) => String(cell ?? '') || '-'));
  const columnWidth = (column: number) => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  return cells
    .map((row) => `  ${row.map((cell, column) => cell.padEnd(columnWidth(column))).join('  ')}`.trimEnd())
    .join('\n');
}
