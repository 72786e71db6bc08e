import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Pages } from '../api/queries.ts';
import { Loaded, Loading } from './states.tsx';

/** A `wide` column takes the room that is left, and clips its text. A `text` column wraps. */
export type Column<Row> = [heading: ReactNode, cell: (row: Row) => ReactNode, kind?: 'wide' | 'text' | 'number'];

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
}

export function Table<Row>({ label, columns, rows }: Props<Row> & { rows: Row[] }) {
  return (
    <div className="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(([heading, , kind], index) => (
              <th key={index} scope="col" className={kind}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, position) => (
            <tr key={(row as { id?: string }).id ?? position}>
              {columns.map(([, cell, kind], index) => (
                <td key={index} className={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PagedProps<Row> extends Props<Row> {
  pages: Pages<Row>;
  empty: ReactNode;
  /** Sorts the rows within a page. */
  order?: (a: Row, b: Row) => number;
}

export function PagedTable<Row>({ pages, empty, order = () => 0, ...table }: PagedProps<Row>) {
  const { query, seeking, previous, next } = pages;
  return (
    <>
      {seeking ? (
        <Loading />
      ) : (
        <Loaded query={query}>
          {({ items }) => (items.length > 0 ? <Table rows={items.toSorted(order)} {...table} /> : empty)}
        </Loaded>
      )}
      {(previous || next || query.isPending) && <Pager {...pages} />}
    </>
  );
}

export function Pager({ number, previous, next }: Pick<Pages<unknown>, 'number' | 'previous' | 'next'>) {
  return (
    // `aria-disabled`, because a button that is really disabled while the page loads would lose the focus.
    <nav className="pager" aria-label="Pages">
      <button aria-disabled={!previous} onClick={previous}>
        <ChevronLeft /> Previous
      </button>
      <span className="muted">Page {number}</span>
      <button aria-disabled={!next} onClick={next}>
        Next <ChevronRight />
      </button>
    </nav>
  );
}

/** A cell of two lines. */
export function Lines({ children, below }: { children: ReactNode; below: ReactNode }) {
  return (
    <>
      <div className="clip">{children}</div>
      <small className="clip">{below}</small>
    </>
  );
}
