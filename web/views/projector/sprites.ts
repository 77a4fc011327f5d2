import type { SpriteSheet } from "#api";

/** The thumbnails of a sprite sheet, one for each point. */
export class Sprites {
  readonly #picture: ImageBitmap;
  readonly #sheet: SpriteSheet;
  readonly #columns: number;
  readonly count: number;

  constructor(picture: ImageBitmap, sheet: SpriteSheet) {
    this.#picture = picture;
    this.#sheet = sheet;
    this.#columns = Math.floor(picture.width / sheet.width);
    this.count = this.#columns * Math.floor(picture.height / sheet.height);
  }

  /** The width and height of one whose longer side is `side`. */
  sizeWithin(side: number): [number, number] {
    const { width, height } = this.#sheet;
    const scale = side / Math.max(width, height);
    return [width * scale, height * scale];
  }

  /** Centred on `x` and `y`. */
  draw(context: CanvasRenderingContext2D, point: number, x: number, y: number, side: number): void {
    const { width, height } = this.#sheet;
    const left = (point % this.#columns) * width;
    const top = Math.floor(point / this.#columns) * height;
    const [w, h] = this.sizeWithin(side);
    context.imageSmoothingEnabled = w < width;
    context.drawImage(this.#picture, left, top, width, height, x - w / 2, y - h / 2, w, h);
  }
}
