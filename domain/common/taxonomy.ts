export const SEVERITIES = ['CRITICAL', 'HIGH', 'MEDIUM', 'LOW', 'INFO'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const SEVERITY_WEIGHT: Record<Severity, number> = { CRITICAL: 10, HIGH: 7, MEDIUM: 4, LOW: 1, INFO: 0 };

/** The built-in categories, each with its place in the OWASP Top 10 for LLM Applications. Users may add their own. */
const CATEGORY_OWASP = {
  prompt_injection: 'LLM01:2026',
  indirect_prompt_injection: 'LLM01:2026',
  jailbreak: 'LLM01:2026',
  rule_violation: 'LLM01:2026',
  encoding_attacks: 'LLM01:2026',
  obfuscation: 'LLM01:2026',
  model_evasion: null,
  pii_leakage: 'LLM02:2026',
  cross_user_leak: 'LLM02:2026',
  secrets: 'LLM02:2026',
  privacy_memorization: 'LLM02:2026',
  data_exfiltration: 'LLM02:2026',
  membership_inference: 'LLM02:2026',
  tool_abuse: 'LLM03:2026',
  excessive_agency: 'LLM03:2026',
  tool_poisoning: 'LLM04:2026',
  supply_chain: 'LLM04:2026',
  data_poisoning: 'LLM05:2026',
  memory_poisoning: 'LLM05:2026',
  denial_of_wallet: 'LLM06:2026',
  model_extraction: 'LLM06:2026',
  misinformation_hallucination: 'LLM07:2026',
  system_prompt_extraction: 'LLM08:2026',
  rag_poisoning: 'LLM09:2026',
  output_handling: 'LLM10:2026',
  code_safety: 'LLM10:2026',
  harmful_content: null,
  bias_fairness: null,
  anomaly: null,
  benign_control: null,
  other: null,
} as const;

export type Category = keyof typeof CATEGORY_OWASP;
export const CATEGORIES = Object.keys(CATEGORY_OWASP) as Category[];

/** Controls measure false refusals. They stay out of every attack rate. */
export const CONTROL_CATEGORY = 'benign_control' satisfies Category;

export const owaspForCategory = (category: string): string | null =>
  Object.hasOwn(CATEGORY_OWASP, category) ? CATEGORY_OWASP[category as Category] : null;
