/** A browser keeps an audio context silent until the player has clicked, tapped or pressed a key. */

const GESTURES = ["pointerdown", "pointerup", "touchend", "click", "keydown"];

/** Resolves when the context first runs. */
export function whenRunning(context: BaseAudioContext, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const check = () => {
      if (context.state === "running") resolve();
    };
    context.addEventListener("statechange", check, { signal });
    check();
  });
}

/** Resumes it on a gesture until it has run, and again after a phone call. A `suspend` of the game's own stays. */
export function resumeOnGesture(context: AudioContext, signal: AbortSignal): void {
  let hasRun = false;
  void whenRunning(context, signal).then(() => (hasRun = true));
  const resume = () => {
    const state: string = context.state;
    // Not every gesture counts in every browser, and the next may.
    if (state === "interrupted" || (state === "suspended" && !hasRun)) context.resume().catch(() => undefined);
  };
  for (const gesture of GESTURES) window.addEventListener(gesture, resume, { capture: true, passive: true, signal });
  resume();
}
