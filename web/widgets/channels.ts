/** Red, green and blue from 0 to 1, of any opaque CSS colour. */
export function channelsOf(colour: string, context: CanvasRenderingContext2D): number[] {
  context.fillStyle = colour;
  const hex = String(context.fillStyle);
  return [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16) / 255);
}
