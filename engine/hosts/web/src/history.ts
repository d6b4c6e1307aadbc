/** Where the music is on any recent frame. Reports come before their frames are heard, so the last few are kept. */

import { fold } from "./names.js";
import type { Moment } from "./notes.js";
import type { Beat, Song } from "./readings.js";

/** The most latency that a game can add, and as much for the device. */
const KEPT_SECONDS = 4;

export class History {
  readonly #rate: number;
  #moments: Moment[] = [];

  constructor(rate: number) {
    this.#rate = rate;
  }

  add(moment: Moment): void {
    const moments = this.#moments;
    while ((moments.at(-1)?.heard ?? -1) >= moment.heard) moments.pop();
    while ((moments[0]?.heard ?? Infinity) < moment.heard - KEPT_SECONDS * this.#rate) moments.shift();
    moments.push(moment);
  }

  /** The last at or before a frame, or else the oldest, and the one after that. */
  #around(frame: number): Moment[] {
    const at = Math.max(
      this.#moments.findLastIndex(({ heard }) => heard <= frame),
      0,
    );
    return this.#moments.slice(at, at + 2);
  }

  beat(frame: number): Beat | undefined {
    const beats = this.#around(frame).map(({ heard, beat }) => {
      const phase = beat && beat.phase + ((frame - heard) * (1 - beat.phase)) / (beat.next - heard);
      return beat && { ...beat, phase: phase! };
    });
    const [before, after] = beats;
    // The later one holds once its beat has begun. With no later one, a beat waits at its end for the next report.
    const beat = after && (before ? frame >= before.next : after.phase > -1e-6) ? after : before;
    return beat && { ...beat, phase: Math.min(Math.max(beat.phase, 0), 1) };
  }

  song(player: string, frame: number): Song | undefined {
    const name = fold(player);
    const [before, after] = this.#around(frame).map(({ heard, songs }) => {
      const song = songs.find(([other]) => fold(other) === name)?.[1];
      if (!song) return undefined;
      const seconds = song.paused ? 0 : (frame - heard) / this.#rate;
      const beats = (seconds * song.tempo) / 60;
      // A beat falls on its nearest frame.
      const slack = song.tempo / 60 / this.#rate;
      const isSameBeat = Math.floor(song.beats + beats + slack) === Math.floor(song.beats + slack);
      const moved = { seconds: song.seconds + seconds, beats: song.beats + beats, count: song.count + beats };
      return { isSameBeat, song: { ...song, ...moved, seconds: Math.min(Math.max(moved.seconds, 0), song.length) } };
    });
    return (before?.isSameBeat || !after?.isSameBeat ? before : after)?.song;
  }
}
