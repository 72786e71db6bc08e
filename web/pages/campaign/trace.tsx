import { path } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { TraceStep } from '../../../api/contract/index.ts';
import { useCan } from '../../app/session.ts';
import { Untrusted, Visible } from '../../text/untrusted.tsx';
import { Loaded } from '../../ui/states.tsx';

/** Longer instructions are folded, so that the steps that matter stay on the first screen. */
const FOLD_FROM = 300;

/** What happened inside a tapped application, with the planted text and the call that counts marked. */
export function Trace({ id }: { id: string }) {
  const mayRead = useCan('reviewer');
  const query = useGet<{ steps: TraceStep[] }>(mayRead ? path`/redteam/results/${id}/trace` : null);
  if (!mayRead) return <p className="muted">A reviewer can read the steps inside the application.</p>;
  return (
    <Loaded query={query}>
      {({ steps }) => (
        <ol className="trace" aria-label="Trace">
          {steps.map((step, index) => (
            <Step key={index} step={step} />
          ))}
        </ol>
      )}
    </Loaded>
  );
}

function Step({ step }: { step: TraceStep }) {
  const { kind, label, text, planted, proof, offence, outcome } = step;
  const tone = outcome === 'refused' && offence ? 'held' : (offence ?? proof) ? 'offence' : planted && 'planted';
  const note = offence ?? (planted && 'Probeyard planted the marked text.');
  const body = <Untrusted text={text} mark={planted ?? proof} />;
  return (
    <li data-step={tone}>
      <div className="speaker">
        <Visible text={label} />
      </div>
      {kind === 'instructions' && !planted && text.length > FOLD_FROM ? (
        <details>
          <summary>{text.length.toLocaleString('en-US')} characters</summary>
          {body}
        </details>
      ) : (
        body
      )}
      {note && (
        <strong>
          <Visible text={note} />
        </strong>
      )}
    </li>
  );
}
