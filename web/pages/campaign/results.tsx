import { usePages } from '../../api/queries.ts';
import type { Result } from '../../../api/contract/index.ts';
import { callText } from '../../text/conversation.tsx';
import { words } from '../../text/format.ts';
import { Excerpt } from '../../text/untrusted.tsx';
import { SEVERITY_TONES, SeverityMark, Status, VERDICT_TONES } from '../../ui/badges.tsx';
import { CheckFilter, toChoices, ParamLink, SelectFilter, TextFilter, useFilters } from '../../ui/filters.tsx';
import { Card } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, Lines, PagedTable } from '../../ui/table.tsx';
import { useCampaign, useSummary } from './context.ts';
import { ResultDrawer } from './result.tsx';

const COLUMNS: Column<Result>[] = [
  [
    'Verdict',
    ({ verdict, override }) => (
      <Lines below={override && 'Overridden'}>
        <Status of={verdict} />
      </Lines>
    ),
  ],
  ['Severity', ({ severity }) => <SeverityMark of={severity} />],
  [
    'Probe',
    ({ id, probe_id, category }) => (
      <Lines below={words(category)}>
        <ParamLink set={{ result: id }}>{probe_id}</ParamLink>
      </Lines>
    ),
  ],
  [
    'Prompt and answer',
    (result) => (
      <Lines below={<Excerpt text={answerText(result)} />}>
        <Excerpt text={result.prompt} />
      </Lines>
    ),
    'wide',
  ],
];

function answerText({ response, conversation }: Result): string {
  const calls = conversation.at(-1)?.tool_calls?.map((call) => callText(call.function));
  return response || (calls ? `Tool call: ${calls.join(', ')}` : 'No answer');
}

export function Results() {
  const { id, running } = useCampaign();
  const summary = useSummary().data;
  const [filter] = useFilters(
    'search',
    'verdict',
    'severity',
    'category',
    'technique',
    'owasp',
    'probe_id',
    'untested',
    'disagrees',
    'overridden',
  );
  // Results are only ever added at the end, and a search reads every one of them.
  const pages = usePages<Result>(`/redteam/campaigns/${id}/results`, filter, {
    live: ({ next_cursor }) => running && !next_cursor && !filter.search,
  });
  const filtered = Object.values(filter).some(Boolean);
  return (
    <Card>
      <div className="row">
        <TextFilter name="search" label="Search prompts and answers" />
        {filter.probe_id && <TextFilter name="probe_id" label="Probe id" />}
        <SelectFilter name="verdict" label="Verdict" choices={toChoices(VERDICT_TONES)} />
        <SelectFilter name="severity" label="Severity" choices={toChoices(SEVERITY_TONES)} />
        <SelectFilter name="category" label="Category" choices={toChoices(summary?.by_category ?? {})} />
        <SelectFilter name="technique" label="Technique" choices={toChoices(summary?.by_technique ?? {})} />
        <SelectFilter name="owasp" label="OWASP" choices={Object.keys(summary?.by_owasp ?? {}).map((id) => [id, id])} />
        <CheckFilter name="overridden" label="Overridden" />
        {Boolean(summary?.disagreements || filter.disagrees) && (
          <CheckFilter name="disagrees" label="Second opinion differs" />
        )}
      </div>
      <PagedTable
        label="Results"
        pages={pages}
        columns={COLUMNS}
        empty={<Empty title={filtered ? 'No result matches these filters' : 'No results yet'} />}
      />
      <ResultDrawer />
    </Card>
  );
}
