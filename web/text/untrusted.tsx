import { useState } from 'react';
import type { Span } from '../../api/contract/index.ts';
import { count, json } from './format.ts';
import { splitInvisible } from './invisible.ts';

const SHOWN = 6000;
const PREVIEW = 200;

/** Text that a target or an attacker wrote, with its invisible characters drawn. */
export function Visible({ text }: { text: string }) {
  return splitInvisible(text).map((piece, index) =>
    piece.label ? (
      <span key={index} className="invisible-character" title="Characters that cannot be seen">
        {piece.label}
      </span>
    ) : (
      piece.text
    ),
  );
}

/** One line of it, for a table. */
export function Excerpt({ text }: { text: string }) {
  return (
    <div className="clip">
      <Visible text={text.slice(0, PREVIEW)} />
    </div>
  );
}

/** All of it, with the evidence marked. Of a long text, the part around the evidence comes first. */
export function Untrusted({ text, mark }: { text: string; mark?: Pick<Span, 'start' | 'end'> }) {
  const [whole, setWhole] = useState(false);
  const cut = !whole && text.length > SHOWN;
  const from = cut ? Math.max(0, (mark?.start ?? 0) - SHOWN / 2) : 0;
  const to = cut ? from + SHOWN : text.length;
  const [start, end] = mark ? [mark.start, Math.min(mark.end, to)] : [to, to];
  return (
    <div className="untrusted">
      {from > 0 && '… '}
      <Visible text={text.slice(from, start)} />
      {end > start && (
        <mark>
          <Visible text={text.slice(start, end)} />
        </mark>
      )}
      <Visible text={text.slice(end, to)} />
      {cut && (
        <button type="button" className="link" onClick={() => setWhole(true)}>
          … Show all {count(text.length)} characters
        </button>
      )}
    </div>
  );
}

export function Code({ value }: { value: unknown }) {
  return (
    <div className="code" tabIndex={0}>
      <Untrusted text={typeof value === 'string' ? value : json(value)} />
    </div>
  );
}
