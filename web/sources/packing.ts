// Bytes inside an HTML file: gzipped, which adds a checksum, and then in base64.

/** Absent in older browsers. */
const { fromBase64 } = Uint8Array as { fromBase64?(text: string): Uint8Array<ArrayBuffer> };

function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  if (fromBase64) return fromBase64(base64);
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

async function through(content: Blob, stream: CompressionStream | DecompressionStream) {
  return new Blob([await new Response(content.stream().pipeThrough(stream)).arrayBuffer()]);
}

export async function unpack(base64: string): Promise<Blob> {
  return through(new Blob([bytesOf(base64)]), new DecompressionStream("gzip"));
}

export async function pack(content: Blob): Promise<string> {
  const gzipped = await through(content, new CompressionStream("gzip"));
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(gzipped);
  });
  const address = String(reader.result);
  return address.slice(address.indexOf(",") + 1);
}
