/** Well under the length of a lease, and well over a busy turn of the event loop. */
const STALL_MS = 5000;

let [lastAwake, lastStall] = [Date.now(), -Infinity];

/** The gap is read from the wall clock, because the monotonic one stops while a machine is suspended. */
function notice(): void {
  const now = Date.now();
  if (now - lastAwake > STALL_MS) lastStall = performance.now();
  lastAwake = now;
}
setInterval(notice, STALL_MS / 5).unref();

/** Whether this process has stood still since a `performance.now()`, so that what it knew then may be out of date. */
export function stalledSince(moment: number): boolean {
  notice();
  return lastStall > moment;
}
