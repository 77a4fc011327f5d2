import { useEffect, useRef, useState } from "preact/hooks";
import type { MediaFile } from "#api";
import { formatBytes } from "../../engine/format.ts";
import { SaveMediaButton, useMediaAddress } from "../../widgets/media-file.tsx";
import type { Size } from "../../widgets/use-size.ts";

const FITTED_HEIGHT_PX = 280;
const LONGEST_DRAWING_PX = 2048;
/** A fitted image up to this size is enlarged, and keeps its pixels sharp. */
const SMALL_PX = 256;

type SurfaceProps = {
  file: MediaFile;
  name: string;
  style: Record<string, string>;
  /** With null if the browser cannot decode it. */
  onDecoded: (size: Size | null) => void;
};

const naturalSize = (image: HTMLImageElement): Size => ({
  width: image.naturalWidth,
  height: image.naturalHeight,
});

function Bitmap({ file, name, style, onDecoded }: SurfaceProps) {
  return (
    <img
      src={useMediaAddress(file)}
      alt={name}
      style={style}
      onLoad={(event) => onDecoded(naturalSize(event.currentTarget))}
      onError={() => onDecoded(null)}
    />
  );
}

/**
 * As an image, SVG runs no script and fetches nothing. It is copied to a canvas so that the page
 * holds no address at which it could be opened as a document.
 */
function Drawing({ file, name, style, onDecoded }: SurfaceProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const image = new Image();
    const address = URL.createObjectURL(new Blob([file.content], { type: file.type }));
    let isCurrent = true;
    function draw() {
      const target = canvas.current;
      if (!isCurrent || !target) return;
      const size = naturalSize(image);
      const scale = Math.min(4, LONGEST_DRAWING_PX / Math.max(size.width, size.height));
      target.width = size.width * scale;
      target.height = size.height * scale;
      target.getContext("2d")?.drawImage(image, 0, 0, target.width, target.height);
      onDecoded(size);
    }
    image.src = address;
    image
      .decode()
      .then(draw)
      .catch(() => isCurrent && onDecoded(null))
      .finally(() => URL.revokeObjectURL(address));
    return () => {
      isCurrent = false;
    };
  }, [file]);
  return <canvas ref={canvas} role="img" aria-label={name} style={style} />;
}

type Props = {
  file: MediaFile;
  name: string;
  /** CSS pixels for each of the image's own. Null fits it to the room that there is. */
  zoom: number | null;
};

export function Picture({ file, name, zoom }: Props) {
  // The last size holds until the next image is decoded, so that nothing jumps between steps.
  const [size, setSize] = useState<Size | null>(null);
  const [broken, setBroken] = useState<MediaFile | null>(null);
  const isShown = file.type !== "" && broken !== file;
  const Surface = file.extension === "svg" ? Drawing : Bitmap;

  const style: Record<string, string> = {};
  if (size) {
    const fitted = `min(100%, ${(FITTED_HEIGHT_PX * size.width) / size.height}px)`;
    const isEnlarged = zoom !== null || Math.max(size.width, size.height) <= SMALL_PX;
    style.width = zoom === null ? fitted : `${size.width * zoom}px`;
    style.imageRendering = isEnlarged && Surface === Bitmap ? "pixelated" : "auto";
  }
  const kind = file.extension.toUpperCase();
  return (
    <figure>
      {isShown ? (
        <Surface
          file={file}
          name={name}
          style={style}
          onDecoded={(decoded) => (decoded ? setSize(decoded) : setBroken(file))}
        />
      ) : (
        <p class="problem-note" role="alert">
          {file.type
            ? `This ${kind} image is damaged, or too large for the browser.`
            : `These ${formatBytes(file.content.length)} are not an image of a known type.`}
        </p>
      )}
      <figcaption>
        {isShown && size && (
          <span title={`${kind}, ${formatBytes(file.content.length)}`}>
            {`${size.width} × ${size.height}`}
          </span>
        )}
        <SaveMediaButton file={file} name={name} />
      </figcaption>
    </figure>
  );
}
