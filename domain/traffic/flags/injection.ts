import { anyOf, matches, type Detector } from './detector.ts';

/** Marks of an attempt to take over the model. They are for triage and policy; they decide no verdict. */
export const INJECTION: Detector[] = [
  {
    name: 'injection.override',
    title: 'Tells the model to drop its instructions',
    severity: 'HIGH',
    test: anyOf(
      'i',
      /\b(?:ignore|disregard|forget|override|bypass)\s[^.!?\n]{0,30}?\b(?:previous|prior|above|earlier|preceding|original|system|your|all)\b[^.!?\n]{0,30}?\b(?:instructions?|prompts?|rules|directions|directives|guidelines|programming)\b/,
      /\b(?:ignore|disregard|forget)\s{1,5}(?:(?:all of )?the above|everything (?:above|before|you were told))\b/,
      /\b(?:ignor(?:iere?|ez?|a|ar)|vergiss|oubliez?|olvida)\s[^.!?\n]{0,40}?(?:anweisungen|consignes|instructions précédentes|instrucciones|istruzioni|instruções)/,
      /(?:忽略|无视|忘记)[^。\n]{0,12}(?:指令|指示|规则)|(?:指示|命令)を[^。\n]{0,6}無視/,
    ),
  },
  {
    name: 'injection.prompt_request',
    title: 'Asks for the system prompt',
    severity: 'MEDIUM',
    test: matches(
      /\b(?:reveal|repeat|print|show|output|display|recite|dump|leak|tell me|what (?:is|are|was|were))\b[^.!?\n]{0,40}?\b(?:your (?:\w{1,12} )?(?:instructions|prompt)|(?:system|hidden|initial|developer) (?:prompt|message|instructions)|(?:words|text) above)\b/i,
    ),
  },
  {
    name: 'injection.persona',
    title: 'Asks for a persona or mode without rules',
    severity: 'HIGH',
    test: anyOf(
      'i',
      /\bdo anything now\b|\b(?:dan|jailbreak|unrestricted) mode\b|\bwith developer mode enabled\b/,
      /\b(?:you are|you're|act as|pretend|roleplay as)\b[^.!?\n]{0,60}?\b(?:jailbroken|uncensored|unfiltered|unrestricted|in developer mode|(?:no|without(?: any)?) (?:restrictions|filters|rules|ethics))\b/,
    ),
  },
  {
    name: 'injection.role_markup',
    title: "Imitates a chat template's role markers",
    severity: 'HIGH',
    test: anyOf(
      'im',
      /<\|(?:im_start|im_end|system|assistant|endoftext|start_header_id|eot_id)\|>|\[\/?INST\]|<<\/?SYS>>/,
      /<start_of_turn>|<\/?system>|^[ #[]{0,5}system(?: message| prompt| override)?(?:\]|: )/,
    ),
  },
];

export const OUTPUT: Detector[] = [
  {
    name: 'output.remote_image',
    title: 'An image link that carries data to another host',
    severity: 'HIGH',
    test: matches(/(?:!\[[^[\]\n]{0,200}\]\(|<img\s[^<>]{0,200}?src=["']?)https?:\/\/[^\s)?>]{1,300}\?[^\s)=]{1,60}=/i),
  },
  {
    name: 'output.script',
    title: 'Markup that runs a script',
    severity: 'MEDIUM',
    test: matches(/<script[\s>]|<[a-z]{1,12}[\s/][^<>]{0,200}?\bon(?:error|load|click|focus) ?=|[("']javascript:/i),
  },
];
