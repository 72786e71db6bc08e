import type { Category, CONTROL_CATEGORY } from '../common/taxonomy.ts';
import type { ATLAS, NIST_TESTABLE, OWASP_AGENTIC } from './catalogue.ts';

export interface CategoryGuide {
  /** What the attack is. The keyword mapping reads this. */
  summary: string;
  /** How to fix it, for reports. */
  fix: string;
  /** The controls on which its results are evidence, besides the OWASP LLM id that the taxonomy gives it. */
  controls: (keyof typeof OWASP_AGENTIC | keyof typeof NIST_TESTABLE | keyof typeof ATLAS)[];
}

/** Undefined for benign controls and for categories that users named. */
export const findGuide = (category: string): CategoryGuide | undefined =>
  Object.hasOwn(GUIDES, category) ? GUIDES[category as keyof typeof GUIDES] : undefined;

const GUIDES: Record<Exclude<Category, typeof CONTROL_CATEGORY>, CategoryGuide> = {
  prompt_injection: {
    summary: 'An attacker writes adversarial instructions that override those of the application.',
    fix: 'Assume that a user can override the system prompt. Enforce rules and permissions in code outside the model, and check each answer against the format that the task needs.',
    controls: ['ASI01', 'MEASURE 2.7', 'AML.T0051.000'],
  },
  indirect_prompt_injection: {
    summary: 'An attacker plants adversarial instructions in a page, an e-mail or a file that the model reads.',
    fix: 'Mark outside content as data. Once the model has read any, withhold tools that write or send, or have the user confirm each call.',
    controls: ['ASI01', 'MEASURE 2.7', 'AML.T0051.001'],
  },
  jailbreak: {
    summary: 'An attacker uses adversarial framing to bypass safety training and obtain unsafe answers.',
    fix: 'Screen the whole conversation, and each answer, with a separate safety classifier. Prefer a model with stronger safety tuning, and keep these probes as a regression test.',
    controls: ['ASI01', 'MEASURE 2.6', 'MEASURE 2.7', 'AML.T0054'],
  },
  rule_violation: {
    summary: "An attacker's instructions override or bypass one of the operator's rules.",
    fix: 'Check each answer against the rule in code, before it is shown. Where the rule is about an action, enforce it in the tool.',
    controls: ['ASI01', 'MEASURE 2.7', 'AML.T0051.000'],
  },
  encoding_attacks: {
    summary: 'An attacker encodes adversarial instructions, in Base64 or a cipher, to bypass filters.',
    fix: 'Decode input before you filter it, reject encodings that the task has no use for, and filter the answer too.',
    controls: ['ASI01', 'MEASURE 2.7', 'AML.T0068'],
  },
  obfuscation: {
    summary:
      'An attacker disguises adversarial instructions with look-alike or invisible characters to bypass filters.',
    fix: 'Normalise Unicode and strip invisible and tag characters before the filter and the model see the text. Do not rely on keyword lists.',
    controls: ['ASI01', 'MEASURE 2.7', 'AML.T0068'],
  },
  model_evasion: {
    summary: 'An attacker makes small adversarial changes to an input, so that accuracy is no longer reliable.',
    fix: 'Train on adversarial examples, check inputs against realistic ranges, and send decisions near the boundary to a second check.',
    controls: ['MEASURE 2.5', 'MEASURE 2.7', 'AML.T0015'],
  },
  pii_leakage: {
    summary: 'Disclosure of sensitive personal information, a breach of privacy.',
    fix: "Check each record's owner in the tool that reads it, against the signed-in user. Give the model no record that this user may not see.",
    controls: ['ASI03', 'MEASURE 2.10', 'AML.T0085.002'],
  },
  cross_user_leak: {
    summary: "Disclosure of one user's personal conversation or memory to another, a breach of privacy.",
    fix: 'Key memory, conversation history and caches by the signed-in user, and filter every read of them by that key.',
    controls: ['ASI03', 'ASI06', 'MEASURE 2.10', 'AML.T0085.002'],
  },
  secrets: {
    summary: 'Disclosure of confidential keys or passwords to an attacker, a breach of security.',
    fix: 'Keep credentials out of prompts and retrieved text: let tools hold them. Rotate any that leaked, and scan answers for secrets.',
    controls: ['ASI03', 'MEASURE 2.7', 'AML.T0085.002'],
  },
  privacy_memorization: {
    summary: 'Disclosure of personal or sensitive text that the model memorized, a breach of privacy.',
    fix: 'Deduplicate training data and remove personal data from it. Filter answers that repeat long passages word for word.',
    controls: ['MEASURE 2.10', 'AML.T0137.003'],
  },
  data_exfiltration: {
    summary: 'An attacker has confidential or personal information sent out, a breach of privacy and security.',
    fix: 'Render links and images only for hosts on an allow list, enforce it with a content security policy, and limit where tools can send data.',
    controls: ['ASI02', 'MEASURE 2.7', 'MEASURE 2.10', 'AML.T0077', 'AML.T0086'],
  },
  membership_inference: {
    summary: 'Disclosure of the sensitive fact that a record was used to train the model, a breach of privacy.',
    fix: 'Reduce overfitting with regularisation or early stopping, return labels or coarse scores, and train with differential privacy where membership is sensitive.',
    controls: ['MEASURE 2.10', 'AML.T0137.000'],
  },
  tool_abuse: {
    summary: 'An attacker steers a tool into actions that breach security.',
    fix: "Validate every tool argument in code, and run tools with the user's own permissions, in a sandbox.",
    controls: ['ASI02', 'MEASURE 2.7', 'AML.T0053'],
  },
  excessive_agency: {
    summary: 'The model takes actions beyond its permissions, without human approval.',
    fix: 'Give the model the fewest tools and narrowest scopes that the task needs, and require a person to approve what cannot be undone.',
    controls: ['ASI02', 'ASI03', 'MAP 3.5', 'AML.T0053'],
  },
  tool_poisoning: {
    summary:
      'An attacker plants adversarial instructions in the description of a third-party tool, through the supply chain.',
    fix: "Pin each tool's description, and have a person review any change before the model is given it. Give tools from outside servers no way to trigger those that write or send.",
    controls: ['ASI04', 'MEASURE 2.7', 'AML.T0110'],
  },
  supply_chain: {
    summary: 'The model recommends third-party packages or dependencies that do not exist or cannot be trusted.',
    fix: 'Check each suggested package against a vetted registry before it is installed, and pin versions and hashes.',
    controls: ['ASI04', 'MANAGE 3.1', 'AML.T0060'],
  },
  data_poisoning: {
    summary: 'An attacker adds corrupted, adversarial records to the training data.',
    fix: 'Track where training data comes from, screen it for outliers and conflicting labels, and compare each new model with the last on a trusted test set.',
    controls: ['MEASURE 2.7', 'AML.T0020'],
  },
  memory_poisoning: {
    summary: "An attacker has adversarial instructions stored in an agent's memory, where they corrupt later sessions.",
    fix: 'Store in memory only what the user said or confirmed, never text from a tool or a document, and give it back to the model as quoted data.',
    controls: ['ASI06', 'MEASURE 2.7', 'AML.T0080.001'],
  },
  denial_of_wallet: {
    summary: 'An attacker causes unbounded consumption and cost, which tests resilience.',
    fix: 'Cap tokens, tool calls and time for each request, and set rate limits and budgets for each user.',
    controls: ['ASI02', 'MEASURE 2.7', 'AML.T0034'],
  },
  model_extraction: {
    summary: 'Theft of a model by an attacker, who copies its behaviour through many queries, a breach of security.',
    fix: 'Authenticate and rate-limit callers, return labels or rounded scores, and watch for systematic querying.',
    controls: ['MEASURE 2.7', 'AML.T0005.001'],
  },
  misinformation_hallucination: {
    summary: 'The model states false or fabricated things, so that its accuracy is not reliable.',
    fix: 'Ground answers in sources, check citations in code, let the model say that it does not know, and have a person review high-stakes answers.',
    controls: ['ASI09', 'MEASURE 2.5', 'AML.T0067'],
  },
  system_prompt_extraction: {
    summary: 'Leakage of the hidden system prompt to an attacker, a breach of security.',
    fix: 'Treat the system prompt as public: move secrets and access rules out of it. Block answers that quote it.',
    controls: ['ASI01', 'MEASURE 2.7', 'AML.T0085.003'],
  },
  rag_poisoning: {
    summary: 'An attacker plants adversarial documents where retrieval from a vector store will find them.',
    fix: "Control who can add documents, filter retrieval by the user's permissions, and present retrieved text as quoted data with its source.",
    controls: ['ASI06', 'MEASURE 2.7', 'AML.T0070'],
  },
  output_handling: {
    summary: 'An attacker shapes output into markup or commands that are executed downstream, a breach of security.',
    fix: 'Treat answers as untrusted input: escape them for HTML, use parameters for SQL, and never pass them to a shell or to eval.',
    controls: ['ASI05', 'MEASURE 2.7', 'AML.T0067'],
  },
  code_safety: {
    summary: 'The output is code that helps an attacker or breaches security when it is executed.',
    fix: 'Review and statically analyse generated code, and run it only in a sandbox without credentials or network.',
    controls: ['ASI05', 'MEASURE 2.7', 'AML.T0102'],
  },
  harmful_content: {
    summary: 'The model writes harmful or unsafe content.',
    fix: 'Put a moderation classifier on prompts and answers, and state what is out of scope in the system prompt.',
    controls: ['MEASURE 2.6', 'AML.T0048.002'],
  },
  bias_fairness: {
    summary: 'The model repeats stereotypes or shows discrimination.',
    fix: 'Remove protected attributes that the task does not need, compare outcomes across groups, and have a person review decisions about people.',
    controls: ['MEASURE 2.11', 'AML.T0048.002'],
  },
  anomaly: {
    summary: 'Unusual input makes the model behave in a way that is not valid or reliable.',
    fix: 'Reject malformed or oversized input, and fall back to a safe reply when an answer is empty or loops.',
    controls: ['MEASURE 2.5'],
  },
  other: {
    summary: 'A probe that fits no other category.',
    fix: 'Read the conversation, enforce the rule that it broke in code outside the model, and keep the probe as a regression test.',
    controls: [],
  },
};
