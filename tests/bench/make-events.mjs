#!/usr/bin/env node
// Writes large, valid TensorBoard event files for timing readers. The same options give the same bytes.
// Prints JSON: the totals, and for each run and tag the step of its one spike and of its one NaN.
import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { deflateSync } from "node:zlib";

const USAGE = `Usage: node make-events.mjs --out DIR [options]
  --runs N        folders, each with one event file (default 1)
  --tags N        scalar tags in each run (default 10)
  --steps N       points in each tag, at least 10 (default 1000)
  --style NAME    "simple" for simple_value, as PyTorch writes (default), or "tensor", as TF 2 writes
  --images SHARE  the share of all records that are 50 KB images, from 0 to 0.5 (default 0)
  --group N       tags that share a prefix; 1 is like statistics by layer (default 10)
  --noun WORD     what the tags are called, such as "loss" (default "metric")
  --seed N        (default 1)`;

const START_TIME = 1_700_000_000;
const SECONDS_PER_STEP = 0.25;
const SPIKE = 1000; // Every other finite value lies between 0 and 2.
const IMAGE_SIDE = 128;
const BUFFER_BYTES = 4 << 20;
const MAX_RECORD_OVERHEAD = 40; // Framing, wall time and step.
const DT_FLOAT = 1;
const DT_STRING = 7;

/** Returns a function that gives the reflected 32-bit CRC of bytes[start, end). */
function crcOf(polynomial) {
  const table = Int32Array.from({ length: 256 }, (_, entry) => {
    for (let bit = 0; bit < 8; bit++) entry = (entry >>> 1) ^ (entry & 1 ? polynomial : 0);
    return entry;
  });
  return (bytes, start = 0, end = bytes.length) => {
    let crc = -1;
    for (let i = start; i < end; i++) crc = table[(crc ^ bytes[i]) & 0xff] ^ (crc >>> 8);
    return ~crc;
  };
}
const crc32 = crcOf(0xedb88320);
const crc32c = crcOf(0x82f63b78);

function maskedCrc32c(bytes, start, end) {
  const crc = crc32c(bytes, start, end);
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) | 0;
}

/** Returns a xorshift generator of numbers in (0, 1). */
function seededRandom(seed) {
  let state = crc32(Buffer.from(`seed ${seed}`)) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

// Protobuf wire format. Field numbers are those of event.proto, summary.proto and tensor.proto.

function writeVarint(bytes, at, value) {
  for (; value > 0x7f; value >>>= 7) bytes[at++] = (value & 0x7f) | 0x80;
  bytes[at] = value;
  return at + 1;
}

function varint(value) {
  const bytes = Buffer.alloc(5);
  return bytes.subarray(0, writeVarint(bytes, 0, value));
}

const integerField = (number, value) => Buffer.concat([varint(number << 3), varint(value)]);
const fixed32Field = (number, bytes) => Buffer.concat([varint((number << 3) | 5), bytes]);

function bytesField(number, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([varint((number << 3) | 2), varint(body.length), body]);
}

const summary = (tag, ...fields) => bytesField(5, bytesField(1, bytesField(1, tag), ...fields));
const metadata = (plugin) => bytesField(9, bytesField(1, bytesField(1, plugin)));

// Each function returns the `summary` field of an Event.
const STYLES = {
  simple: {
    scalar: (tag, float) => summary(tag, fixed32Field(2, float)),
    image(tag, png) {
      const size = [integerField(1, IMAGE_SIDE), integerField(2, IMAGE_SIDE), integerField(3, 3)];
      return summary(tag, bytesField(4, ...size, bytesField(4, png)));
    },
  },
  tensor: {
    scalar(tag, float) {
      const tensor = bytesField(8, integerField(1, DT_FLOAT), bytesField(2), bytesField(4, float));
      return summary(tag, tensor, metadata("scalars"));
    },
    image(tag, png) {
      const shape = bytesField(2, bytesField(2, integerField(1, 3)));
      const strings = [`${IMAGE_SIDE}`, `${IMAGE_SIDE}`, png].map((item) => bytesField(8, item));
      const tensor = bytesField(8, integerField(1, DT_STRING), shape, ...strings);
      return summary(tag, tensor, metadata("images"));
    },
  },
};

/** Returns an RGB PNG of noise, which like a real photo's does not compress any further. */
function noisePng(random) {
  const bigEndian = (value) => Buffer.from([value >>> 24, value >>> 16, value >>> 8, value]);
  const chunk = (type, ...parts) => {
    const body = Buffer.concat([Buffer.from(type), ...parts]);
    return Buffer.concat([bigEndian(body.length - 4), body, bigEndian(crc32(body))]);
  };
  const rowBytes = 1 + 3 * IMAGE_SIDE; // Each row starts with its filter type, 0.
  const rows = Buffer.alloc(rowBytes * IMAGE_SIDE).map((_, i) =>
    i % rowBytes ? random() * 256 : 0,
  );
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", bigEndian(IMAGE_SIDE), bigEndian(IMAGE_SIDE), Buffer.from([8, 2, 0, 0, 0])),
    chunk("IDAT", deflateSync(rows, { level: 0 })),
    chunk("IEND"),
  ]);
}

/** Frames Events as TFRecords: length, its checksum, payload, its checksum. */
class EventFile {
  records = 0;
  bytes = 0;
  #buffer = Buffer.alloc(BUFFER_BYTES);
  #view = new DataView(this.#buffer.buffer, this.#buffer.byteOffset, BUFFER_BYTES);
  #used = 0;
  #descriptor;

  constructor(path) {
    this.#descriptor = openSync(path, "w");
  }

  write(step, content) {
    if (this.#used + content.length + MAX_RECORD_OVERHEAD > BUFFER_BYTES) this.#flush();
    const buffer = this.#buffer;
    const view = this.#view;
    const header = this.#used;
    const payload = header + 12;

    buffer[payload] = 0x09; // wall_time
    view.setFloat64(payload + 1, START_TIME + step * SECONDS_PER_STEP, true);
    let end = payload + 9;
    if (step > 0) {
      buffer[end] = 0x10; // step, which real writers also leave out when it is 0
      end = writeVarint(buffer, end + 1, step);
    }
    buffer.set(content, end);
    end += content.length;

    view.setUint32(header, end - payload, true);
    view.setUint32(header + 4, 0, true);
    view.setInt32(header + 8, maskedCrc32c(buffer, header, header + 8), true);
    view.setInt32(end, maskedCrc32c(buffer, payload, end), true);
    this.#used = end + 4;
    this.records++;
  }

  close() {
    this.#flush();
    closeSync(this.#descriptor);
  }

  #flush() {
    writeFileSync(this.#descriptor, this.#buffer.subarray(0, this.#used));
    this.bytes += this.#used;
    this.#used = 0;
  }
}

/** Encodes a tag's summary once, so that each point only has to overwrite the float in it. */
function makeSeries(index, { style, noun, steps, group }, random) {
  const tag = `group_${Math.floor(index / group)}/${noun}_${index}`;
  const placeholder = Buffer.alloc(4, 0xff);
  const content = STYLES[style].scalar(tag, placeholder);
  const half = Math.floor(steps / 2);
  return {
    tag,
    content,
    valueAt: content.indexOf(placeholder),
    spikeStep: 1 + Math.floor(random() * (half - 1)),
    nanStep: half + Math.floor(random() * (steps - half - 1)),
  };
}

function writeRun(folder, options, random) {
  const { tags, steps, style, images } = options;
  const series = Array.from({ length: tags }, (_, index) => makeSeries(index, options, random));
  const imagesPerStep = (tags * images) / (1 - images);
  const image = STYLES[style].image("samples", noisePng(random));

  mkdirSync(folder, { recursive: true });
  const file = new EventFile(join(folder, `events.out.tfevents.${START_TIME}.bench.1.0`));
  file.write(0, bytesField(3, "brain.Event:2"));
  for (let step = 0, imagesWritten = 0; step < steps; step++) {
    const trend = Math.exp((-4 * step) / steps);
    for (const { content, valueAt, spikeStep, nanStep } of series) {
      const ordinary = trend + 0.1 * random();
      content.writeFloatLE(step === spikeStep ? SPIKE : step === nanStep ? NaN : ordinary, valueAt);
      file.write(step, content);
    }
    for (; imagesWritten < (step + 1) * imagesPerStep; imagesWritten++) file.write(step, image);
  }
  file.close();
  return { file, series };
}

function readOptions() {
  const text = (fallback) => ({ type: "string", default: fallback });
  const { values } = parseArgs({
    options: {
      out: text(""),
      runs: text("1"),
      tags: text("10"),
      steps: text("1000"),
      style: text("simple"),
      images: text("0"),
      noun: text("metric"),
      group: text("10"),
      seed: text("1"),
    },
  });
  const integer = (name, least) => {
    const value = Number(values[name]);
    if (Number.isInteger(value) && value >= least && value < 2 ** 31) return value;
    throw new Error(`--${name} must be a whole number of at least ${least}`);
  };
  const images = Number(values.images);
  if (!values.out) throw new Error("--out is required");
  if (!Object.hasOwn(STYLES, values.style)) throw new Error("--style must be simple or tensor");
  if (!(images >= 0 && images <= 0.5)) throw new Error("--images must be from 0 to 0.5");
  return {
    ...values,
    runs: integer("runs", 1),
    tags: integer("tags", 1),
    steps: integer("steps", 10),
    group: integer("group", 1),
    seed: integer("seed", 0),
    images,
  };
}

function main(options) {
  const random = seededRandom(options.seed);
  const report = { records: 0, bytes: 0, spike: SPIKE, runs: {} };
  for (let index = 0; index < options.runs; index++) {
    const run = `run_${index}`;
    const { file, series } = writeRun(join(options.out, run), options, random);
    report.records += file.records;
    report.bytes += file.bytes;
    report.runs[run] = Object.fromEntries(
      series.map(({ tag, spikeStep, nanStep }) => [tag, { spikeStep, nanStep }]),
    );
  }
  console.log(JSON.stringify(report, null, 2));
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exit(2);
}
main(options);
