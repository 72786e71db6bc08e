import type { Discovery } from '../../../api/contract/index.ts';
import { post } from '../../api/client.ts';
import { Field, Form, Input } from '../../forms/form.tsx';
import { Untrusted, Visible } from '../../text/untrusted.tsx';
import { Card, Fold } from '../../ui/layout.tsx';
import { Notice } from '../../ui/states.tsx';

interface Props {
  found: Discovery | undefined;
  onFound: (found: Discovery) => void;
}

/** Fills a new target's form in from an address or a curl command, as `probeyard init` does. */
export function DiscoverTarget({ found, onFound }: Props) {
  return (
    <Card title="Start from a request" about="Probeyard sends a few greetings, and fills in the form below.">
      <Form submit="Try it" act={(filled) => post<Discovery>('/agents/discover', filled).then(onFound)}>
        <Field
          label="Address or curl command"
          hint="Send your application a message, find it in the browser's Network panel, and choose Copy as cURL."
          wide
        >
          {(control) => <textarea {...control} name="request" required spellCheck={false} />}
        </Field>
        <Fold title="If it needs a hint">
          <div className="fields">
            <Input label="The message that you typed" name="message" />
            <Input label="The model to ask for" name="model" />
          </div>
        </Fold>
      </Form>
      {found && (
        <div className="stack">
          {found.answer !== null && <Notice tone="good">It answered. Check that this is the whole answer.</Notice>}
          {found.answer !== null && <Untrusted text={found.answer} />}
          {[found.problem ?? [], found.notes].flat().map((note) => (
            <Notice key={note} tone="bad">
              <Visible text={note} />
            </Notice>
          ))}
        </div>
      )}
    </Card>
  );
}
