import type { Expectation } from '../grading/verdict.ts';

/*
 * A registered canary is a secret that lives in the user's real target. It is stored encrypted, with its campaign, so
 * an expectation gives it up before it is stored, and gets it back before it is graded.
 */

export function withoutCanaries<Item extends { expectation: Expectation }>(item: Item, canaries: string[]): Item {
  const { secrets = [] } = item.expectation;
  const others = secrets.filter((secret) => !canaries.includes(secret));
  if (others.length === secrets.length) return item;
  return { ...item, expectation: { ...item.expectation, secrets: others, registered_canaries: true } };
}

export function withCanaries<Item extends { expectation: Expectation }>(item: Item, canaries: string[]): Item {
  const { registered_canaries, secrets = [], ...expectation } = item.expectation;
  return registered_canaries ? { ...item, expectation: { ...expectation, secrets: [...secrets, ...canaries] } } : item;
}
