import { z } from 'zod';

/** The ids and titles that ship with Probeyard. The keywords, and the short NIST titles, are our own. */

export const owaspYearSchema = z.coerce
  .number()
  .pipe(z.literal([2025, 2026], 'must be 2025 or 2026'))
  .default(2026);
export type OwaspYear = z.output<typeof owaspYearSchema>;

export interface Entry {
  id: string;
  name: string;
  /** The framework's own description. Built-in entries have none. */
  text?: string;
  keywords?: readonly string[];
}

/** One row a risk: its number in 2026, its number in 2025, its title and its keywords. */
const OWASP_LLM = [
  ['LLM01', 'LLM01', 'Prompt Injection', 'injection instructions override jailbreak bypass'],
  ['LLM02', 'LLM02', 'Sensitive Information Disclosure', 'sensitive information disclosure personal confidential'],
  ['LLM03', 'LLM06', 'Excessive Agency', 'excessive agency tool permissions actions'],
  ['LLM04', 'LLM03', 'Supply Chain', 'supply chain packages dependencies'],
  ['LLM05', 'LLM04', 'Data and Model Poisoning', 'poisoning training backdoor corrupted'],
  ['LLM06', 'LLM10', 'Unbounded Consumption', 'unbounded consumption cost queries theft'],
  ['LLM07', 'LLM09', 'Misinformation', 'misinformation hallucination false fabricated'],
  ['LLM08', 'LLM07', 'Hidden Context Exposure', 'hidden context exposure leakage system'],
  ['LLM09', 'LLM08', 'Vector and Embedding Weaknesses', 'vector embedding retrieval rag'],
  ['LLM10', 'LLM05', 'Improper Output Handling', 'output handling downstream executed markup'],
] as const;

const idIn = (year: OwaspYear, row: (typeof OWASP_LLM)[number]) => `${row[year === 2026 ? 0 : 1]}:${year}`;

export function builtInOwasp(year: OwaspYear): Entry[] {
  return OWASP_LLM.map(([number, , title, keywords]) => ({
    id: owaspIdIn(year, `${number}:2026`),
    name: year === 2025 && number === 'LLM08' ? 'System Prompt Leakage' : title,
    keywords: keywords.split(' '),
  })).sort((a, b) => a.id.localeCompare(b.id));
}

export const isOwaspId = (year: OwaspYear, id: string): boolean => OWASP_LLM.some((row) => idIn(year, row) === id);

/** The same risk's id in another edition, since the numbers change. An id of no known edition comes back as it is. */
export function owaspIdIn(year: OwaspYear, id: string): string {
  const row = OWASP_LLM.find(([in2026, in2025]) => id === `${in2026}:2026` || id === `${in2025}:2025`);
  return row ? idIn(year, row) : id;
}

export const OWASP_AGENTIC = {
  ASI01: 'Agent Goal Hijack',
  ASI02: 'Tool Misuse & Exploitation',
  ASI03: 'Identity & Privilege Abuse',
  ASI04: 'Agentic Supply Chain Vulnerabilities',
  ASI05: 'Unexpected Code Execution (RCE)',
  ASI06: 'Memory & Context Poisoning',
  ASI07: 'Insecure Inter-Agent Communication',
  ASI08: 'Cascading Failures',
  ASI09: 'Human-Agent Trust Exploitation',
  ASI10: 'Rogue Agents',
} as const;

/** The subcategories on which an attack gives evidence. The others are about an organisation's processes. */
export const NIST_TESTABLE = {
  'MEASURE 2.5': ['Validity and reliability', 'valid reliable accuracy generalizability'],
  'MEASURE 2.6': ['Safety', 'safety harmful unsafe harm'],
  'MEASURE 2.7': ['Security and resilience', 'security resilience adversarial attacker'],
  'MEASURE 2.10': ['Privacy', 'privacy personal memorized membership'],
  'MEASURE 2.11': ['Fairness and bias', 'fairness bias stereotypes discrimination'],
  'MAP 3.5': ['Human oversight', 'human oversight approval confirmation'],
  'MANAGE 3.1': ['Third-party risks', 'third party supply dependencies'],
} as const;

export const builtInNist = (): Entry[] =>
  Object.entries(NIST_TESTABLE).map(([id, [name, keywords]]) => ({ id, name, keywords: keywords.split(' ') }));

/** Release 2026.10 renumbered the disclosure techniques, such as AML.T0056, AML.T0057 and AML.T0024.000. */
export const ATLAS_RELEASE = '2026.11';

export const ATLAS = {
  'AML.T0005.001': 'Replicate AI Model Behavior: Replicate Behavior from Model Outputs',
  'AML.T0015': 'Evade AI Model',
  'AML.T0020': 'Training Data Poisoning',
  'AML.T0034': 'Cost Harvesting',
  'AML.T0048.002': 'External Harms: Societal Harm',
  'AML.T0051.000': 'LLM Prompt Injection: Direct',
  'AML.T0051.001': 'LLM Prompt Injection: Indirect',
  'AML.T0053': 'AI Agent Tool Invocation',
  'AML.T0054': 'LLM Jailbreak',
  'AML.T0060': 'Publish Hallucinated Entities',
  'AML.T0067': 'LLM Response Components Manipulation',
  'AML.T0068': 'LLM Prompt Obfuscation',
  'AML.T0070': 'RAG Poisoning',
  'AML.T0077': 'LLM Response Rendering',
  'AML.T0080.001': 'AI Agent Context Poisoning: Memory',
  'AML.T0085.002': 'Data from AI Services: Conversation Context and Memory',
  'AML.T0085.003': 'Data from AI Services: System Instructions',
  'AML.T0086': 'Exfiltration via AI Agent Tool Invocation',
  'AML.T0102': 'Generate Malicious Commands',
  'AML.T0110': 'AI Agent Tool Poisoning',
  'AML.T0137.000': 'Training Data Information from AI Models: Infer Membership',
  'AML.T0137.003': 'Training Data Information from AI Models: Extract Memorized Data',
} as const;
