// Draws meshes. A page may hold only a few WebGL contexts, so one draws them all, and each card
// gets a copy of its picture.
import { Geometry, Mesh, Program, Renderer } from "ogl";
import type { MeshGeometry } from "#api";
import { channelsOf } from "../../widgets/channels.ts";
import type { Pose } from "../../widgets/pose.ts";
import type { Size } from "../../widgets/use-size.ts";

/** `colour` is for a mesh that has none of its own. */
export type Subject = { mesh: MeshGeometry; colour: string; asPoints: boolean };

const VERTEX_SHADER = `#version 300 es
in vec3 position;
in vec3 colour;
uniform vec2 turn;
uniform vec2 shift;
uniform vec2 scale;
uniform vec4 tint;
uniform float pointSize;
out vec3 place;
out vec3 paint;

const float EYE = 4.0;

vec2 turned(vec2 v, float angle) {
  return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * v;
}

void main() {
  place = position;
  place.zx = turned(place.zx, turn.x);
  place.yz = turned(place.yz, turn.y);
  paint = mix(colour, tint.rgb, tint.a);
  float w = 1.0 - place.z / EYE;
  gl_Position = vec4((place.xy + shift) * scale, -0.5 * place.z, w);
  gl_PointSize = pointSize / w;
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 place;
in vec3 paint;
uniform float pointSize;
out vec4 pixel;

void main() {
  vec3 normal = cross(dFdx(place), dFdy(place));
  float light;
  if (pointSize > 0.0) {
    float fromCentre = length(gl_PointCoord - 0.5);
    if (fromCentre > 0.5) discard;
    light = (0.88 + 0.12 * place.z) * (1.0 - 0.8 * fromCentre * fromCentre);
  } else {
    light = 0.4 + 0.6 * abs(dot(normalize(normal), normalize(vec3(0.3, 0.5, 0.8))));
  }
  pixel = vec4(paint * light, 1.0);
}`;

class Stage {
  readonly #renderer: Renderer;
  readonly #program: Program;
  readonly #geometries = new Map<MeshGeometry, Geometry>();

  constructor(canvas: HTMLCanvasElement) {
    this.#renderer = new Renderer({ canvas, alpha: true, premultipliedAlpha: true });
    this.#program = new Program(this.#renderer.gl, {
      vertex: VERTEX_SHADER,
      fragment: FRAGMENT_SHADER,
      cullFace: false,
    });
  }

  get isLost(): boolean {
    return this.#renderer.gl.isContextLost();
  }

  draw(target: HTMLCanvasElement, size: Size, subject: Subject, pose: Pose): void {
    const { mesh, colour } = subject;
    const renderer = this.#renderer;
    const { gl } = renderer;
    target.width = size.width * devicePixelRatio;
    target.height = size.height * devicePixelRatio;
    const context = target.getContext("2d");
    if (!context || mesh.indices.length === 0) return;

    const asPoints = subject.asPoints || mesh.faces === 0;
    const pointSize = Math.min(Math.max(160 / Math.sqrt(mesh.vertices), 2), 8) * devicePixelRatio;
    const scale = pose.zoom * 0.92 * Math.min(size.width, size.height);
    const uniforms = {
      turn: [pose.yaw, pose.pitch],
      shift: [pose.x, pose.y],
      scale: [scale / size.width, scale / size.height],
      tint: [...channelsOf(colour, context), mesh.colours.length > 0 ? 0 : 1],
      pointSize: asPoints ? pointSize : 0,
    };
    for (const [name, value] of Object.entries(uniforms)) this.#program.uniforms[name] = { value };

    if (renderer.width !== target.width || renderer.height !== target.height) {
      renderer.setSize(target.width, target.height);
    }
    const scene = new Mesh(gl, {
      geometry: this.#geometryOf(mesh),
      program: this.#program,
      mode: asPoints ? gl.POINTS : gl.TRIANGLES,
    });
    renderer.render({ scene, sort: false, frustumCull: false });
    context.drawImage(gl.canvas, 0, 0);
  }

  /** Frees the graphics card's copy of a mesh. */
  release(mesh: MeshGeometry): void {
    this.#geometries.get(mesh)?.remove();
    this.#geometries.delete(mesh);
  }

  #geometryOf(mesh: MeshGeometry): Geometry {
    const { gl } = this.#renderer;
    const geometry =
      this.#geometries.get(mesh) ??
      new Geometry(gl, {
        position: { size: 3, data: new Float32Array(mesh.positions.buffer) },
        colour: {
          size: 3,
          data: mesh.colours.length > 0 ? mesh.colours : new Uint8Array(mesh.vertices * 3),
          type: gl.UNSIGNED_BYTE,
          normalized: true,
        },
        index: { data: new Uint32Array(mesh.indices.buffer) },
      });
    this.#geometries.set(mesh, geometry);
    return geometry;
  }
}

let stage: Stage | null | undefined;

/** Null without WebGL 2. A stage whose context was lost is replaced. */
export function currentStage(): Stage | null {
  if (stage === undefined || stage?.isLost) {
    const canvas = document.createElement("canvas");
    stage = canvas.getContext("webgl2", { antialias: true }) && new Stage(canvas);
  }
  return stage;
}
