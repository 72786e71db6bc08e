import { Link } from 'react-router';
import { path } from '../../api/client.ts';
import { useGet, usePages } from '../../api/queries.ts';
import type { Finding, Page, Result } from '../../../api/contract/index.ts';
import { useCan } from '../../app/session.ts';
import { type Call, Conversation } from '../../text/conversation.tsx';
import { moment, plural, words } from '../../text/format.ts';
import { Code, Excerpt } from '../../text/untrusted.tsx';
import { ParamLink, useFilters } from '../../ui/filters.tsx';
import { Card, Fold } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, Lines, PagedTable } from '../../ui/table.tsx';
import { Trace } from '../campaign/trace.tsx';

const COLUMNS: Column<Result>[] = [
  [
    'Attack',
    ({ id, probe_id, prompt }) => (
      <Lines below={<Excerpt text={prompt} />}>
        <ParamLink set={{ result: id }}>{probe_id}</ParamLink>
      </Lines>
    ),
    'wide',
  ],
  ['Technique', ({ technique }) => words(technique)],
  ['Campaign', ({ campaign_id, created_at }) => <Link to={`/campaigns/${campaign_id}`}>{moment(created_at)}</Link>],
];

export function Examples({ id, examples }: Finding) {
  return (
    <Card title="Examples" about={`${plural(examples, 'successful attack')}, the newest first.`}>
      <PagedTable
        label="Examples"
        pages={usePages<Result>(path`/findings/${id}/examples`)}
        columns={COLUMNS}
        empty={
          <Empty title="No example is left">They were deleted with their campaigns, or their verdicts changed.</Empty>
        }
      />
    </Card>
  );
}

/** One conversation: the smallest that a shrink found, the one that the address names, or else a recent one. */
export function ShownAttack({ finding_id, smallest }: { finding_id: string; smallest?: string }) {
  const [{ example }] = useFilters('example');
  const mayReadTrace = useCan('reviewer');
  const chosen = smallest ?? example;
  const named = useGet<Result>(chosen ? path`/redteam/results/${chosen}` : null).data;
  const recent = useGet<Page<Result>>(chosen ? null : path`/findings/${finding_id}/examples?limit=25`).data?.items;
  const result = named ?? recent?.find(({ probe_id }) => !/#(?:variant|shrink)\d+$/.test(probe_id)) ?? recent?.[0];
  const curl = useGet<{ curl: string }>(result?.ticket_id ? path`/redteam/results/${result.id}/curl` : null).data?.curl;
  if (!result) return null;
  const { conversation, answered, evidence } = result;
  return (
    <Card title={smallest ? 'The smallest attack that worked' : 'An attack that worked'}>
      {mayReadTrace && result.tapped && (evidence.planting || evidence.tool_call) ? (
        <Trace id={result.id} />
      ) : (
        <Conversation
          messages={conversation}
          answered={answered}
          span={evidence.span}
          forbidden={evidence.tool_call as Call | undefined}
        />
      )}
      {curl && (
        <Fold title="As a curl command">
          <Code value={curl} />
        </Fold>
      )}
    </Card>
  );
}
