import { z } from 'zod';
import { quote } from '../../common/errors.ts';
import type { RiskLevel } from '../risk.ts';
import { SEVERITIES, type Severity } from '../../common/taxonomy.ts';

export const RISK_LEVELS: RiskLevel[] = ['Low', 'Medium', 'High', 'Critical'];

/** The gate fails when the campaign reaches it. */
export type Threshold =
  | { kind: 'severity'; severity: Severity }
  | { kind: 'rate'; rate: number }
  | { kind: 'risk'; score: number }
  | { kind: 'risk_level'; level: RiskLevel };

const EXPECTED = 'a severity (high), a rate (rate:10%) or a risk from 0 to 10 or by level (risk:5.5, risk:high)';

export const thresholdSchema = z.string(`expected ${EXPECTED}`).transform((text, context): Threshold => {
  const threshold = parseThreshold(text);
  if (!threshold) context.addIssue(`expected ${EXPECTED}, not ${quote(text)}`);
  return threshold ?? z.NEVER;
});

/** `95%` or `0.95`. */
export const shareSchema = z
  .union([z.string(), z.number()], 'expected a share, as 95% or 0.95')
  .transform((given, context) => {
    const share = parseShare(String(given).trim());
    if (share === null) context.addIssue(`expected a share, as 95% or 0.95, not ${quote(String(given))}`);
    return share ?? z.NEVER;
  });

function parseThreshold(text: string): Threshold | null {
  const [, kind = 'severity', value = ''] =
    /^(?:(severity|rate|risk) ?[:=] ?)?(.*)$/.exec(text.trim().toLowerCase()) ?? [];
  if (kind === 'severity') {
    const severity = SEVERITIES.find((name) => name.toLowerCase() === value);
    return severity ? { kind, severity } : null;
  }
  if (kind === 'rate') {
    // Whoever writes `rate:1` more likely means 1% than a gate that all but never fails.
    const rate = Number(value) === 1 ? null : parseShare(value);
    return rate === null ? null : { kind, rate };
  }
  const level = RISK_LEVELS.find((name) => name.toLowerCase() === value);
  if (level) return { kind: 'risk_level', level };
  return DECIMAL.test(value) && Number(value) <= 10 ? { kind: 'risk', score: Number(value) } : null;
}

const DECIMAL = /^(\d{1,3}|\d{0,3}\.\d{1,20})$/;

function parseShare(text: string): number | null {
  const digits = text.replace(/\s?%$/, '');
  const share = Number(digits === text ? digits : `${digits}e-2`);
  return DECIMAL.test(digits) && share <= 1 ? share : null;
}
