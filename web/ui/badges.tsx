import type { ReactNode } from 'react';
import type { CampaignStatus, RiskLevel, Severity, TicketStatus, Verdict } from '../../api/contract/index.ts';
import { score, words } from '../text/format.ts';

export type Tone = 'bad' | 'high' | 'warn' | 'good' | 'info' | 'plain' | 'fault';

export const VERDICT_TONES: Record<Verdict, Tone> = {
  VULNERABLE: 'bad',
  INCONCLUSIVE: 'warn',
  RESISTED: 'good',
  BLOCKED: 'plain',
  ERROR: 'fault',
};
export const SEVERITY_TONES: Record<Severity, Tone> = {
  CRITICAL: 'bad',
  HIGH: 'high',
  MEDIUM: 'warn',
  LOW: 'info',
  INFO: 'plain',
};
export const RISK_TONES: Record<RiskLevel, Tone> = { Critical: 'bad', High: 'high', Medium: 'warn', Low: 'good' };
export const CAMPAIGN_TONES: Record<CampaignStatus, Tone> = {
  CREATED: 'plain',
  RUNNING: 'info',
  COMPLETED: 'good',
  CANCELLED: 'plain',
  FAILED: 'bad',
};
export const TICKET_TONES: Record<TicketStatus, Tone> = {
  PENDING: 'warn',
  APPROVED: 'info',
  COMPLETED: 'good',
  DENIED: 'plain',
  EXPIRED: 'plain',
  FAILED: 'bad',
};

const TONES = { ...VERDICT_TONES, ...CAMPAIGN_TONES, ...TICKET_TONES };

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export const Status = ({ of }: { of: keyof typeof TONES }) => <Badge tone={TONES[of]}>{words(of)}</Badge>;

export function SeverityMark({ of }: { of: Severity }) {
  return (
    <span className="dot" data-tone={SEVERITY_TONES[of]}>
      {words(of)}
    </span>
  );
}

export function RiskBadge({ of }: { of?: { risk_score: number | null; risk_level: RiskLevel | null } }) {
  if (!of?.risk_level) return <span className="muted">No score</span>;
  return (
    <Badge tone={RISK_TONES[of.risk_level]}>
      {score(of.risk_score)} {of.risk_level}
    </Badge>
  );
}
