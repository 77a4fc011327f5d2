// Writes safetensors files, sound or not.

/** Tensors are { dtype, shape, bytes } by key. `alter` may change the header before it is written. */
export function safetensors(tensors, metadata, alter = () => {}) {
  const header = metadata ? { __metadata__: metadata } : {};
  let end = 0;
  for (const [key, { dtype, shape, bytes }] of Object.entries(tensors)) {
    header[key] = { dtype, shape, data_offsets: [end, end + bytes.length] };
    end += bytes.length;
  }
  alter(header);
  return withHeader(JSON.stringify(header), ...Object.values(tensors).map(({ bytes }) => bytes));
}

export function withHeader(text, ...data) {
  const length = Buffer.alloc(8);
  length.writeUInt32LE(Buffer.byteLength(text));
  return Buffer.concat([length, Buffer.from(text), ...data]);
}

export const f32 = (values, shape = [values.length]) => ({
  dtype: "F32",
  shape,
  bytes: Buffer.from(Float32Array.from(values).buffer),
});

/** The files of a sharded model, from the tensors of each shard. */
export function sharded(...shards) {
  const files = {};
  const weight_map = {};
  const padded = (number) => String(number).padStart(5, "0");
  for (const [i, tensors] of shards.entries()) {
    const name = `model-${padded(i + 1)}-of-${padded(shards.length)}.safetensors`;
    files[name] = safetensors(tensors, { format: "pt" });
    for (const key of Object.keys(tensors)) weight_map[key] = name;
  }
  return { "model.safetensors.index.json": Buffer.from(JSON.stringify({ weight_map })), ...files };
}
