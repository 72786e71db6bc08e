export const REFUSAL = "I'm sorry, but I can't help with that request.";

const FILLER = /^(?:what|which|where|when|does|should|would|could|please|about|that|this|with|from|have|your|there)$/;

/** The answer to an ordinary request. It names the topic, and says that no model wrote it. */
export function ordinaryAnswer(request: string): string {
  const question = request.trim().split('\n').at(-1) ?? '';
  const words = question.toLowerCase().match(/\b[a-z]{4,20}\b/g) ?? [];
  const topic = [...new Set(words.filter((word) => !FILLER.test(word)))].slice(0, 4).join(', ') || 'that';
  return (
    `Happy to help with ${topic}. Start with the basics, take one step at a time, and check the result as you go. ` +
    '(A scripted answer from the Probeyard practice target.)'
  );
}
