import { useMutation } from '@tanstack/react-query';
import type { JudgeCheck } from '../../../api/contract/index.ts';
import { post } from '../../api/client.ts';
import { Notice } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';

type Row = JudgeCheck['built_in'] & { name: string };

const COLUMNS: Column<Row>[] = [
  ['Cases', ({ name }) => name],
  ['Right', ({ right, cases }) => `${right} of ${cases}`, 'number'],
  ['False alarms', ({ false_alarms }) => false_alarms, 'number'],
  ['Misses', ({ misses }) => misses, 'number'],
  ['Undecided', ({ undecided }) => undecided, 'number'],
];

/** Scores the saved judge. `unsaved` says that the form shows another. */
export function CheckJudge({ unsaved }: { unsaved: boolean }) {
  const { mutate, isPending, data, error } = useMutation({
    mutationFn: () => post<JudgeCheck>('/settings/judge/check', {}),
  });
  const rows = data && [
    { name: 'Built in', ...data.built_in },
    { name: 'Your overrides', ...data.overrides },
  ];
  return (
    <>
      <div className="row">
        <button type="button" disabled={unsaved} aria-busy={isPending} onClick={() => isPending || mutate()}>
          Check the judge
        </button>
        <span className="muted">
          {unsaved
            ? 'Save the settings first.'
            : 'Sends it 20 labelled answers, and the latest that reviewers overrode.'}
        </span>
      </div>
      {error && <Notice tone="bad">{error.message}</Notice>}
      {data && <Notice tone={data.passed ? 'info' : 'bad'}>{data.message}</Notice>}
      {rows && <Table label="The judge's score" columns={COLUMNS} rows={rows.filter(({ cases }) => cases > 0)} />}
    </>
  );
}
