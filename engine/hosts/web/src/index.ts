export { Engine } from "./engine.js";
export { DalsegnoError } from "./error.js";
export { OfflineEngine } from "./offline-engine.js";

export type { BaseEngine, Forecast } from "./base-engine.js";
export type { Batch } from "./batch.js";
export type { Controls, Target } from "./controls.js";
export type { EngineOptions } from "./engine.js";
export type { ErrorKind } from "./error.js";
export type { EngineEvent, EventKind, ListenOptions, LogLevel } from "./events.js";
export type { Feed } from "./feed.js";
export type * from "./readings.js";
export type { Sound, SoundState } from "./sound.js";
export type { Tap } from "./tap.js";
export type * from "./types.js";
