// Every name in this folder is promised for ever. Its files import nothing from outside it, so that
// their declarations stand alone in the package.
export type * from "./checkpoint.ts";
export type * from "./description.ts";
export type * from "./dump.ts";
export * from "./error.ts";
export type * from "./findings.ts";
export type * from "./logs.ts";
export type * from "./profile.ts";
export type * from "./run.ts";
export type * from "./tensor.ts";
export type * from "./training.ts";
