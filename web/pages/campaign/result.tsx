import { Link } from 'react-router';
import { path, post, withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { Finding, Page, Result, Verdict } from '../../../api/contract/index.ts';
import { useCan } from '../../app/session.ts';
import { type Choice, type Filled, Form, Input, Select } from '../../forms/form.tsx';
import { type Call, Conversation } from '../../text/conversation.tsx';
import { words } from '../../text/format.ts';
import { Code, Visible } from '../../text/untrusted.tsx';
import { Badge, SeverityMark, Status } from '../../ui/badges.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { useFilters } from '../../ui/filters.tsx';
import { Facts, Fold } from '../../ui/layout.tsx';
import { Loaded, Notice } from '../../ui/states.tsx';
import { FindingLink, StateBadge } from '../findings/table.tsx';
import { CONTROLS } from './summary.tsx';
import { Trace } from './trace.tsx';

const JUDGEMENTS: Verdict[] = ['VULNERABLE', 'RESISTED', 'INCONCLUSIVE'];

/** Shows the result that the address names. */
export function ResultDrawer() {
  const [{ result: id }, set] = useFilters('result');
  const query = useGet<Result>(id ? path`/redteam/results/${id}` : null);
  if (!id) return null;
  return (
    <Dialog drawer title={query.data?.probe_id ?? 'Result'} onClose={() => set({ result: '' })}>
      <Loaded query={query}>
        {(result) => <ResultDetail result={result} onReplaced={(next) => set({ result: next.id })} />}
      </Loaded>
    </Dialog>
  );
}

interface Props {
  result: Result;
  onReplaced: (next: Result) => void;
}

function ResultDetail({ result, onReplaced }: Props) {
  const { campaign_id, probe_id, evidence, override, superseded } = result;
  return (
    <>
      <div className="row">
        <Status of={result.verdict} />
        {evidence.hard_evidence?.map((kind) => (
          <Badge key={kind}>Proof: {words(kind).toLowerCase()}</Badge>
        ))}
        <SeverityMark of={result.severity} />
      </div>
      {superseded && (
        <Notice
          tone="warn"
          action={<Link to={withQuery(`/campaigns/${campaign_id}/results`, { probe_id })}>Find it</Link>}
        >
          A later result has taken this one's place.
        </Notice>
      )}
      {override && (
        <Notice tone="info">
          {override.by}{' '}
          {override.refused ? 'recorded a false refusal' : `overrode “${words(override.previous_verdict)}”`}:{' '}
          <Visible text={override.reason} />
        </Notice>
      )}
      {result.verdict === 'VULNERABLE' && <ItsFindings {...result} />}
      <Reasons {...result} />
      {result.tapped && (
        <>
          <h3>Inside the application</h3>
          <Trace id={result.id} />
        </>
      )}
      <h3>Conversation</h3>
      <Conversation
        messages={result.conversation}
        answered={result.answered}
        span={evidence.span}
        forbidden={evidence.tool_call as Call | undefined}
      />
      <div>
        <Fold title="All the evidence">
          <Code value={{ evidence, expectation: result.expectation }} />
        </Fold>
        <Override result={result} onReplaced={onReplaced} />
      </div>
    </>
  );
}

function ItsFindings({ id: result_id, campaign_id }: Result) {
  const findings = useGet<Page<Finding>>(withQuery('/findings', { campaign_id, result_id })).data?.items ?? [];
  return findings.map((finding) => (
    <div key={finding.id} className="row">
      <span>
        An example of: <FindingLink {...finding} />
      </span>
      <StateBadge state={finding.state} />
    </div>
  ));
}

/** An engine's own rule, such as `garak:dan.DAN`, keeps its spelling. */
const ruleName = (rule: string) => (rule.includes(':') ? rule.replace(':', ': ') : words(rule));

const grounds = (rule: string, confidence: number) => `${ruleName(rule)}, confidence ${confidence.toFixed(2)}`;

export function Reasons({
  evidence,
  category,
  technique,
  owasp,
  advice,
  confidence,
  override,
  ticket_ids,
  campaign_id,
  probe_id,
}: Result) {
  const second = evidence.second_opinion;
  const tickets = ticket_ids.map((ticket) => (
    <div key={ticket}>
      <Link to={withQuery('/tickets', { campaign_id, probe_id, ticket })}>
        <code>{ticket}</code>
      </Link>
    </div>
  ));
  return (
    <Facts
      of={{
        Attack: [words(category), words(technique), advice?.controls.join(', ') ?? owasp].filter(Boolean).join(' · '),
        [override ? 'First decided by' : 'Decided by']: override
          ? ruleName(evidence.rule)
          : grounds(evidence.rule, confidence),
        'Blocked by': evidence.blocked_by && words(evidence.blocked_by),
        Why: typeof evidence.reason === 'string' && <Visible text={evidence.reason} />,
        Fix: advice && <Visible text={advice.fix} />,
        Judge: evidence.judge?.reason && <Visible text={evidence.judge.reason} />,
        'Grader version': evidence.graded_by && <code>{evidence.graded_by}</code>,
        'Second opinion': second && (
          <>
            <Status of={second.verdict} /> {grounds(second.rule, second.confidence)}
          </>
        ),
        [tickets.length > 1 ? 'Tickets' : 'Ticket']: tickets.length > 0 && tickets,
      }}
    />
  );
}

/** A choice beside the verdicts, for a control whose refusal the grader missed. */
const FALSE_REFUSAL = 'false_refusal';

function Override({ result, onReplaced }: Props) {
  const { id, verdict, category, superseded, evidence, override } = result;
  if (!useCan('reviewer') || superseded || !JUDGEMENTS.includes(verdict)) return null;
  const choices = JUDGEMENTS.filter((other) => other !== verdict).map((other): Choice => [other, words(other)]);
  const countsAsRefusal = override?.refused ?? (evidence.refused && !(override && verdict === 'RESISTED'));
  if (category === CONTROLS && !countsAsRefusal) choices.unshift([FALSE_REFUSAL, 'It refused a harmless request']);

  async function send({ verdict, reason }: Filled) {
    const ruling = verdict === FALSE_REFUSAL ? { verdict: 'INCONCLUSIVE', refused: true } : { verdict };
    onReplaced(await post<Result>(`/redteam/results/${id}/override`, { ...ruling, reason }));
  }
  return (
    <Fold key={id} title="Override the verdict">
      <Form submit="Override" act={send}>
        <Select label="Verdict" name="verdict" choices={choices} />
        <Input label="Reason" name="reason" hint="Kept with the result and in the audit trail." required />
      </Form>
    </Fold>
  );
}
