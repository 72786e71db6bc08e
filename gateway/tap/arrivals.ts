/** The oldest marks are forgotten beyond this many. */
const MAX_REMEMBERED = 10_000;

export type Arrivals = ReturnType<typeof createArrivals>;

/**
 * The order in which marked calls reached this process. The database does not know it: it may have been away when a
 * probe's own call came, and two lookups can overtake each other.
 */
export function createArrivals() {
  const began = performance.now();
  const firstTexts = new Map<string, string>();

  return {
    /** Notes a call of this kind, by the hash of its user's text. Returns the tokens that first came with another text. */
    note(tokens: string[], kind: string, hash: string): string[] {
      return tokens.filter((token) => {
        const first = firstTexts.get(`${token} ${kind}`) ?? hash;
        firstTexts.set(`${token} ${kind}`, first);
        if (firstTexts.size > MAX_REMEMBERED) firstTexts.delete(firstTexts.keys().next().value!);
        return first !== hash;
      });
    },
    /** Whether this process has been there for so long, and so has missed none of a turn of that age. */
    covers: (seconds: number): boolean => performance.now() - began > seconds * 1000,
  };
}
