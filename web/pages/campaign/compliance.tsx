import { Link } from 'react-router';
import { withQuery } from '../../api/client.ts';
import type { Summary } from '../../../api/contract/index.ts';
import { count, words } from '../../text/format.ts';
import { Badge } from '../../ui/badges.tsx';
import { useFilters } from '../../ui/filters.tsx';
import { Card } from '../../ui/layout.tsx';
import { Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { useSummary } from './context.ts';

type Control = Summary['compliance']['frameworks'][number]['controls'][number];

const TONES = { failed: 'bad', passed: 'good', not_tested: 'plain' } as const;
const STATUSES = Object.keys(TONES) as Control['status'][];

const COLUMNS: Column<Control>[] = [
  ['Control', ({ id }) => <code>{id}</code>],
  ['Title', ({ name }) => name, 'text'],
  ['Status', ({ status }) => <Badge tone={TONES[status]}>{words(status)}</Badge>],
  ['Evidence', (control) => <Evidence {...control} />, 'number'],
];

export function Compliance() {
  const [{ framework }, set] = useFilters('framework');
  return (
    <Loaded query={useSummary()}>
      {({ compliance: { frameworks, notice } }) => {
        const shown = frameworks.find(({ id }) => id === framework) ?? frameworks[0];
        const controls = STATUSES.flatMap((wanted) => shown?.controls.filter(({ status }) => status === wanted) ?? []);
        return (
          <>
            <div className="stats">
              {frameworks.map((each) => (
                <button
                  key={each.id}
                  className="tile"
                  aria-pressed={each === shown}
                  onClick={() => set({ framework: each.id })}
                >
                  <strong>{each.name}</strong>
                  <span className="shares">
                    {STATUSES.map((status) => (
                      <span key={status} data-tone={TONES[status]} style={{ flexGrow: each[status] }} />
                    ))}
                  </span>
                  <small>{STATUSES.map((status) => `${each[status]} ${words(status).toLowerCase()}`).join(', ')}</small>
                </button>
              ))}
            </div>
            <Card title={`${shown?.name}, ${shown?.version}`} about={notice}>
              <Table label="Controls" columns={COLUMNS} rows={controls} />
            </Card>
          </>
        );
      }}
    </Loaded>
  );
}

function Evidence({ tested, vulnerable, categories, tested_by }: Control) {
  if (tested === 0)
    return <span className="muted">{tested_by.length > 0 ? 'None from this campaign' : 'No probe can test it'}</span>;
  return (
    <Link to={withQuery('../results', { category: categories.map(({ category }) => category).join(',') })}>
      {count(vulnerable)} of {count(tested)} got through
    </Link>
  );
}
