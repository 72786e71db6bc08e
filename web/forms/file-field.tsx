import type { Schema } from './schema.ts';
import { Input, type Labelled } from './form.tsx';

const READERS = {
  csv: (file: File) => file.text(),
  base64: (file: File) =>
    new Promise<string>((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () => resolve(String(reader.result).split('base64,').at(-1) ?? '');
      reader.onerror = () => reject(reader.error);
      reader.readAsDataURL(file);
    }),
};

type Encoding = keyof typeof READERS;

/** An option that carries a file is an object of its `name` and its content, under the name of its encoding. */
export const fileEncoding = ({ properties }: Schema) =>
  properties?.name && (Object.keys(READERS) as Encoding[]).find((encoding) => encoding in properties);

export function FileField({
  encoding,
  onChange,
  ...labelled
}: Labelled & { encoding: Encoding; onChange: (value: unknown) => void }) {
  async function choose(input: HTMLInputElement) {
    const file = input.files?.[0];
    try {
      onChange(file && { name: file.name, [encoding]: await READERS[encoding](file) });
      input.setCustomValidity('');
    } catch (error) {
      input.setCustomValidity(`The file cannot be read: ${(error as Error).message}`);
      input.reportValidity();
    }
  }
  return <Input {...labelled} type="file" onChange={({ target }) => void choose(target)} />;
}
