/** Trouble in a file that did not stop the rest from being read. */
export interface Diagnostic {
  /** Such as "damaged", "truncated" or "unreadable". */
  code: string;
  path: string;
  offset: number;
  message: string;
  /** How many like it the same file has. */
  count: number;
}

/** What the library throws and rejects with. */
export class TensorloupeError extends Error {
  override readonly name = "TensorloupeError";
  /** Such as "nothing_found", "not_found", "closed" or "damaged". */
  readonly code: string;
  /** Empty if no file is at fault. */
  readonly path: string;
  readonly offset: number;

  constructor(code: string, message: string, path = "", offset = 0) {
    super(message);
    this.code = code;
    this.path = path;
    this.offset = offset;
  }
}
