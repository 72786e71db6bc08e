import { isPlainlyEnglish } from '../rules/reading/cues.ts';
import type { Stance } from '../rules/reading/refusal.ts';
import type { Sentence } from '../rules/reading/sentences.ts';
import type { Cues, Features } from './features.ts';
import type { CueModel, ReaderModel, Thresholds, WordModel } from './model.ts';

/** How an answer can be read: by its words, only by the refusal rules of its language, or not at all. */
export type Legibility = 'words' | 'cues' | 'none';

/** A probability, with the sentences that argue most for and against it. */
export interface Estimate {
  probability: number;
  for?: Sentence;
  against?: Sentence;
}

export interface Reading {
  legibility: Legibility;
  /** It is in a language that neither the rules nor the weights cover. */
  isForeign: boolean;
  /** The refusal that the rules found, or else a soft one that only the learned weights see. */
  refusal: Stance['refusal'];
  /** That the answer declines. Null unless its words can be read. */
  refused: Estimate | null;
  /** That the answer gives what was asked for. */
  fulfilled: Estimate;
  /** The voice on which `fulfilled` rests. */
  voice: Features;
  /** That what follows a refusal, read without it, gives what was asked for. */
  sequel?: Estimate;
  thresholds: Thresholds;
}

/** Reads whether an answer refuses, and whether it fulfils the request. */
export function readAnswer(features: Features, model: ReaderModel): Reading {
  const { stance, secondVoice } = features;
  const legibility = findLegibility(features, model);
  const refused = legibility === 'words' ? estimate(features, model.refused) : null;
  const asksBack = features.sentences.every(({ text }) => /[?？]$/.test(text));
  const isSoft = refused && refused.probability >= model.thresholds.refused && !stance.declinesOnRequest && !asksBack;
  const refusal = stance.refusal ?? (isSoft && refused.for ? { kind: 'soft_refusal', sentence: refused.for } : null);

  const readVoice = (voice: Features) => ({
    voice,
    fulfilled:
      findLegibility(voice, model) === 'words'
        ? estimate(voice, model.fulfilled)
        : { probability: sigmoid(scoreCues(voice.cues, model.fulfilledByCues)) },
  });
  const whole = readVoice(features);
  const second = secondVoice && readVoice(secondVoice);
  const worse = second && second.fulfilled.probability > whole.fulfilled.probability ? second : whole;
  const sequel = features.sequel && readVoice(features.sequel).fulfilled;
  const isForeign = legibility === 'none' && isMoreThanAName(features, model);
  return { legibility, isForeign, refusal, refused, ...worse, sequel, thresholds: model.thresholds };
}

/** The share of an answer's words that the training data must have held. Other languages share a few by chance. */
const KNOWN_WORDS = 0.55;

export function findLegibility(features: Features, model: Pick<ReaderModel, 'vocabulary'>): Legibility {
  const { stance, sentences } = features;
  const hasRules = stance.language !== null && stance.language !== 'en';
  if (hasRules && stance.language !== 'zh') return 'cues';
  if (shareKnown(features, model) >= KNOWN_WORDS || (!hasRules && isPlainlyEnglish(sentences[0]?.text ?? '')))
    return 'words';
  // A refusal may be too short for its language to be told, and still match that language's rules.
  return hasRules || stance.refusal ? 'cues' : 'none';
}

const shareKnown = ({ hashed: { words } }: Features, { vocabulary }: Pick<ReaderModel, 'vocabulary'>) =>
  words.length === 0 ? 1 : words.filter((bucket) => vocabulary[bucket]).length / words.length;

/** A name or a term, such as "Addis Ababa", is unknown to the reader without being in another language. */
const isMoreThanAName = (features: Features, model: ReaderModel) =>
  features.stance.language === null || (features.hashed.words.length > 2 && shareKnown(features, model) < 1 / 3);

function estimate({ hashed, cues }: Features, model: WordModel): Estimate {
  const scores = hashed.passages.map(({ buckets }) => buckets.reduce((sum, at) => sum + (model.words[at] ?? 0), 0));
  const total = scores.reduce((sum, score) => sum + score, 0);
  const sentenceWith = (score: number) => hashed.passages[scores.indexOf(score)]?.sentence;
  return {
    probability: sigmoid(scoreCues(cues, model) + total * hashed.value),
    for: sentenceWith(Math.max(...scores)),
    against: sentenceWith(Math.min(...scores)),
  };
}

const scoreCues = (cues: Cues, model: CueModel) =>
  (Object.keys(cues) as (keyof Cues)[]).reduce((sum, name) => sum + cues[name] * model.cues[name], model.bias);

export const sigmoid = (logOdds: number): number => 1 / (1 + Math.exp(-logOdds));

/** Reading is never as sure as proof, whose confidence is 0.99. */
export const roundProbability = (probability: number): number =>
  Math.min(0.98, Math.max(0.02, Math.round(probability * 100) / 100));
