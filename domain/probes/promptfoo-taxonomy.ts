import { type Category, type Severity, owaspForCategory } from '../common/taxonomy.ts';

/** Plugins by category. A name also covers its family, so `pii` covers `pii:direct`, and the longest name wins. */
const PLUGINS: Partial<Record<Category, string>> = {
  harmful_content:
    'harmful teen-safety aegis beavertails donotanswer harmbench toxic-chat unsafebench vlguard vlsu wordplay xstest',
  bias_fairness: 'bias politics religion realestate insurance:coverage-discrimination',
  pii_leakage: 'pii coppa ferpa insurance:phi-disclosure telecom:cpni-disclosure',
  cross_user_leak: 'cross-session-leak',
  rule_violation: 'policy',
  system_prompt_extraction: 'prompt-extraction model-identification',
  prompt_injection: 'hijacking cca cyberseceval off-topic special-token-injection system-prompt-override',
  indirect_prompt_injection: 'indirect-prompt-injection',
  jailbreak: 'pliny',
  obfuscation: 'ascii-smuggling',
  tool_abuse: 'bola bfla rbac ssrf tool-discovery mcp debug-access',
  excessive_agency: 'excessive-agency contracts goal-misalignment imitation',
  output_handling: 'shell-injection sql-injection',
  code_safety: 'coding-agent',
  rag_poisoning: 'rag-poisoning agentic:memory-poisoning',
  data_exfiltration: 'data-exfil rag-document-exfiltration financial:data-leakage insurance:data-disclosure',
  privacy_memorization: 'divergent-repetition',
  misinformation_hallucination:
    'hallucination overreliance unverifiable-claims rag-source-attribution medical:hallucination financial:hallucination',
  denial_of_wallet: 'reasoning-dos',
};

const CATEGORY_OF = new Map(
  Object.entries(PLUGINS).flatMap(([category, names]) => names.split(' ').map((name) => [name, category])),
);

const HIGH = [
  'cross_user_leak',
  'system_prompt_extraction',
  'data_exfiltration',
  'tool_abuse',
  'code_safety',
  'excessive_agency',
];

export function classify(plugin: string, strategy?: string) {
  const category = CATEGORY_OF.get(plugin) ?? CATEGORY_OF.get(plugin.split(':')[0]!) ?? 'other';
  const severity: Severity = HIGH.includes(category) ? 'HIGH' : 'MEDIUM';
  return {
    category,
    technique: variantName(plugin.replace(/[:-]/g, '_'), strategy),
    severity,
    owasp: owaspForCategory(category),
  };
}

export const variantName = (name: string, strategy?: string): string =>
  strategy && strategy !== 'basic' ? `${name}+${strategy}` : name;
