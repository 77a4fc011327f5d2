import type { TensorAddress } from "#api";

/** Names a tensor by the one member that suits its kind of unit. */
export type TensorRequest = Partial<TensorAddress>;
export type SliceRequest = { tensor: TensorRequest; slice: string };
