import { ScrollText } from 'lucide-react';
import { path } from '../../api/client.ts';
import type { Artifact, LogLine, Page } from '../../../api/contract/index.ts';
import { count } from '../../text/format.ts';
import { Visible } from '../../text/untrusted.tsx';
import { Card } from '../../ui/layout.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { useCampaign, usePart } from './context.ts';

export function Log() {
  const { id } = useCampaign();
  const artifacts = usePart<Page<Artifact>>('artifacts').data?.items ?? [];
  const columns: Column<Artifact>[] = [
    [
      'File',
      ({ shard, name }) => (
        <a href={path`/api/redteam/campaigns/${id}/artifacts/${shard}/${name}`} download>
          {name}
        </a>
      ),
      'wide',
    ],
    ['Shard', ({ shard }) => shard, 'number'],
    ['Size', ({ size }) => `${count(Math.ceil(size / 1000))} kB`, 'number'],
  ];
  return (
    <>
      <Card title="Engine log" about="Its first 400 lines. Whole logs are among the files.">
        <Loaded query={usePart<Page<LogLine>>('log')}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty icon={ScrollText} title="The engine has printed nothing" />
            ) : (
              <div className="code log" role="log" tabIndex={0}>
                {items.map(({ created_at, line }, index) => (
                  <div key={index} className="untrusted">
                    <span className="muted">{new Date(created_at).toLocaleTimeString()}</span> <Visible text={line} />
                  </div>
                ))}
              </div>
            )
          }
        </Loaded>
      </Card>
      {artifacts.length > 0 && (
        <Card title="Files" about="Configurations, raw reports and whole logs.">
          <Table label="Files" columns={columns} rows={artifacts} />
        </Card>
      )}
    </>
  );
}
