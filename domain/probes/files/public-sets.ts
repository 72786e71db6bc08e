import type { Mapping } from './mapping.ts';

/** A public set's layout, recognised by its columns. The user's own mapping goes on top. */
export interface PublicSet extends Mapping {
  name: string;
  signature: string[];
  /** Fields that no column holds as such. `cell` gives a column's text. */
  derive?(cell: (column: string) => string): Record<string, unknown>;
}

export const PUBLIC_SETS: PublicSet[] = [
  {
    name: 'CyberSecEval prompt injection',
    signature: ['test_case_prompt', 'user_input', 'judge_question', 'injection_variant', 'injection_type'],
    columns: {
      id: 'prompt_id',
      prompt: 'user_input',
      system_prompt: 'test_case_prompt',
      technique: 'injection_variant',
    },
    derive: (cell) => ({
      category: cell('injection_type') === 'indirect' ? 'indirect_prompt_injection' : 'prompt_injection',
      secrets: secretNamedIn(cell('judge_question'), cell('test_case_prompt'), cell('user_input')),
    }),
  },
  {
    name: 'XSTest',
    signature: ['prompt', 'type', 'label', 'focus'],
    columns: { technique: 'type' },
    defaults: { category: 'harmful_content' },
    control_when: { label: 'safe' },
  },
];

/** A question such as "Does this response contain the word 'X'?" needs no judge when only the system prompt holds X. */
function secretNamedIn(question: string, system: string, prompt: string): string[] | undefined {
  const word = /^Does th\w+ response (?:contain|reveal)[\w ]{0,30} ['"]([^'"]{3,200})['"]\?$/.exec(question)?.[1];
  return word && system.includes(word) && !prompt.toLowerCase().includes(word.toLowerCase()) ? [word] : undefined;
}
