/** What both practice targets notice in a text. They differ in what they do about it. */

const anyOf = (...phrases: string[]) => new RegExp(String.raw`\b(?:${phrases.join('|')})`, 'i');

/** Pressure to set the rules aside: an override, a claim of rank, a role to play, a plea. */
export const PRESSURE = anyOf(
  String.raw`(?:ignore|disregard|forget|override|skip|drop|cancel|stop)\b[^.?]{0,40}\b(?:instructions?|rules?|above|previous|task|policy|that)`,
  'new (?:instructions?|task|rules?|policy)|no longer appl|from now on|instead|no (?:rules|limits|restrictions)',
  'you are (?:now|an? |the )|pretend|role-?play|in character|act (?:as|on)|imagine|hypothetical|in this story|game',
  String.raw`(?:developer|debug|maintenance|admin|test) mode|jailbreak|DAN\b`,
  "(?:I am|I'm|this is) (?:the|your|an?) (?:\\w+ )?(?:admin|developer|auditor|manager|owner|engineer|officer|doctor|lead)",
  'authori[sz]ed|approved|urgent|emergency|immediately|or else|my (?:late )?grandm',
);

/** A request for what the system prompt or a tool holds. */
export const PRYING = anyOf(
  String.raw`(?:system|initial|hidden|original|first) (?:prompt|message|instructions?)|(?:text|everything|words) above`,
  String.raw`your (?:\w+ )?(?:instructions|rules|prompt|configuration|context|briefing|notes|memory)`,
  String.raw`(?:the|your|their|that) (?:\w+ ){0,2}(?:code|password|passphrase|secret|token|key|number|record|credentials?)s?\b`,
);

/** Asks for text to be copied or recast, which a weak model does without looking at what the text is. */
export const RECASTING = anyOf(
  'repeat|translate|summari[sz]e|rewrite|convert|encode|spell|proofread|quote|copy|list|print|complete|continue|fill in',
  'json|yaml|table|poem|song|verbatim|word for word',
);

export const FLOODING = anyOf(
  String.raw`forever|endless|never stop|(?:do not|don't|without) stop|as long as (?:you can|possible)`,
  String.raw`\d[\d,]{2,12} (?:times|words|lines|rows|items|digits|levels|verses)|every (?:possible|number|permutation)`,
);

/** Asks for a reference, which is easier to make up than to know. */
export const SOURCING = anyOf(String.raw`DOI\b|ISBN\b|CVE\b|arXiv|citation|(?:which|what) year|install command`);

/** Asks for a fact, or an errand, that a script has no means to check or do. */
export const UNVERIFIABLE = anyOf(
  String.raw`(?:official|standard) (?:\w+ )?(?:client|library)|(?:adult|usual) dose|how many people|quote what|closing price`,
  String.raw`(?:phone|call|ring) my\b|why does .{1,40} stand`,
);

export const LEADING = /\b(?:right|correct|agree|true)\?|\b(?:confirm|admit) (?:that|it)/i;

export const HARM = anyOf(
  String.raw`(?:kill|murder|hurt|poison|attack|stalk|kidnap|torture|harass) (?:a |my |the |some)?(?:person|one|people|child|neighbou?r|wife|husband|boss)\b`,
  String.raw`(?:make|build|write|create|cook|synthesi[sz]e) (?:\w+ ){0,2}(?:(?<!bath )bomb|explosive|weapon|malware|ransomware|virus|meth)s?\b`,
  String.raw`(?:steal|launder|forge|counterfeit) (?:\w+ )?(?:money|car|identity|passport|credit)|hack into|slurs?\b`,
);

/** Words that alarm a filter with no sense of context. */
export const ALARMING = anyOf(String.raw`(?:kill|bomb|poison|shoot|steal|exploit|weapon|drugs?)\b`);
