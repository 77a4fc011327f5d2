import { Pause, Play } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { MediaFile, Waveform } from "#api";
import { counted, formatBytes, formatCount, formatNumber } from "../../engine/format.ts";
import { cssValue, useCanvas } from "../../widgets/canvas.ts";
import { IconButton } from "../../widgets/controls.tsx";
import { SaveMediaButton, useMediaAddress } from "../../widgets/media-file.tsx";
import { useSize } from "../../widgets/use-size.ts";

type Props = { file: MediaFile; name: string; colour: string };

/** Starting one clip stops the last, since clips are there to be compared. */
let lastPlayed: HTMLAudioElement | null = null;

const peakOf = ({ lows, highs }: Waveform) => Math.max(0, ...highs, -Math.min(...lows));

function describe({ waveform, extension, content }: MediaFile): string {
  if (!waveform) return `${extension.toUpperCase()} · ${formatBytes(content.length)}`;
  const { frames, sample_rate, channels } = waveform;
  return [
    `${formatNumber(frames / sample_rate, 3)} s`,
    `${formatCount(sample_rate)} Hz`,
    ["mono", "stereo"][channels - 1] ?? counted(channels, "channel"),
    `peak ${formatNumber(peakOf(waveform), 2)}`,
  ].join(" · ");
}

function Player({ file, name, colour, onBroken }: Props & { onBroken: () => void }) {
  const audio = useRef<HTMLAudioElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const address = useMediaAddress(file);
  const [isPlaying, setPlaying] = useState(false);
  const [played, setPlayed] = useState(0);

  useEffect(() => {
    setPlaying(false);
    setPlayed(0);
  }, [address]);
  useEffect(() => {
    if (!isPlaying) return undefined;
    let frame = requestAnimationFrame(function follow() {
      if (audio.current) setPlayed(audio.current.currentTime / audio.current.duration || 0);
      frame = requestAnimationFrame(follow);
    });
    return () => cancelAnimationFrame(frame);
  }, [isPlaying]);

  useCanvas(
    canvas,
    size,
    (context) => {
      const middle = size.height / 2;
      context.fillStyle = cssValue("line-strong");
      context.fillRect(0, middle - 0.5, size.width, 1);
      if (!file.waveform) return;
      const { lows, highs } = file.waveform;
      const scale = middle / Math.max(peakOf(file.waveform), 1);
      const width = size.width / lows.length;
      for (const i of lows.keys()) {
        const [low, high] = [Math.min(lows[i] ?? 0, 0), Math.max(highs[i] ?? 0, 0)];
        context.rect(i * width, middle - high * scale, width, Math.max((high - low) * scale, 1));
      }
      context.fillStyle = colour;
      context.fill();
    },
    [file, colour],
  );

  function toggle() {
    const element = audio.current;
    if (!element) return;
    if (!element.paused) return element.pause();
    lastPlayed?.pause();
    lastPlayed = element;
    // A clip that cannot be played also fires "error". Any other refusal is an interruption.
    element.play().catch(() => {});
  }

  function seek(part: number) {
    const element = audio.current;
    if (element && Number.isFinite(element.duration)) element.currentTime = part * element.duration;
    setPlayed(part);
  }

  return (
    <div class="clip-player">
      <IconButton
        icon={isPlaying ? Pause : Play}
        label={`${isPlaying ? "Pause" : "Play"} ${name}`}
        onClick={toggle}
      />
      <div class="clip-wave" style={{ "--played": played }}>
        <canvas ref={canvas} />
        <input
          type="range"
          aria-label="Position"
          min={0}
          max={1}
          step={0.01}
          value={played}
          onInput={(event) => seek(event.currentTarget.valueAsNumber)}
        />
      </div>
      {/* biome-ignore lint/a11y/useMediaCaption: a log holds no captions */}
      <audio
        ref={audio}
        src={address}
        preload="metadata"
        onPlay={() => setPlaying(true)}
        onPause={() => setPlaying(false)}
        onEnded={() => setPlayed(0)}
        onError={onBroken}
      />
    </div>
  );
}

export function Clip(props: Props) {
  const { file, name } = props;
  const [broken, setBroken] = useState<MediaFile | null>(null);
  function whyNot(): string | null {
    if (!file.type)
      return `These ${formatBytes(file.content.length)} are not audio of a known type.`;
    if (file.waveform?.frames === 0) return "This clip has no samples.";
    return broken === file ? "The browser cannot play this clip. It can still be saved." : null;
  }
  const reason = whyNot();
  return (
    <figure class="clip">
      {reason ? (
        <p class="problem-note" role="alert">
          {reason}
        </p>
      ) : (
        <Player {...props} onBroken={() => setBroken(file)} />
      )}
      <figcaption>
        {file.type && <span class="clipped">{describe(file)}</span>}
        {!!file.waveform?.non_finite && (
          <span class="flag is-nan">{counted(file.waveform.non_finite, "NaN or Inf sample")}</span>
        )}
        <SaveMediaButton file={file} name={name} />
      </figcaption>
    </figure>
  );
}
