/**
 * Starts to watch for times when this process stands still for longer than `stallMs`. The returned function says whether
 * it has since a `performance.now()`. Nothing is known of the time before the watch, which therefore counts as a stall.
 */
export function watchStalls(stallMs: number): (moment: number) => boolean {
  let [lastAwake, lastStall] = [Date.now(), performance.now()];

  /** The gap is read from the wall clock, because the monotonic one stops while a machine is suspended. */
  function notice(): void {
    const now = Date.now();
    if (now - lastAwake > stallMs) lastStall = performance.now();
    lastAwake = now;
  }
  setInterval(notice, stallMs / 3).unref();

  return (moment) => {
    notice();
    return lastStall > moment;
  };
}
