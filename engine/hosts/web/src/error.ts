/** What went wrong. After `closed` or `internal` the engine takes no more calls. */
export type ErrorKind =
  | "argument"
  | "unknownName"
  | "full"
  | "io"
  | "bank"
  | "save"
  | "file"
  | "recording"
  | "unsupported"
  | "closed"
  | "internal";

/** A call was refused, and changed nothing. */
export class DalsegnoError extends Error {
  override readonly name = "DalsegnoError";
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The module stopped in the middle of a call, so nothing in it can be trusted. */
export function fault(cause: unknown): DalsegnoError {
  const message = `the engine has stopped: it ran out of memory or met a fault (${messageOf(cause)})`;
  return new DalsegnoError("internal", message, { cause });
}
