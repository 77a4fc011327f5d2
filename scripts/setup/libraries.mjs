// The pinned sources of the C++ libraries, checked by SHA-256 and unpacked in the cache.
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { announce, attempt, CACHE, cached, output, SetupError } from "./shell.mjs";

/** @typedef {{ folder: string, url: string, debian: string, sha256: string[] }} Library */

/** Debian 12 ships the upstream archives, so one hash serves both, except where it repacks. */
export const LIBRARIES = {
  // The last line of protobuf that does not need Abseil.
  protobuf: {
    folder: "protobuf-3.21.12",
    url: "https://github.com/protocolbuffers/protobuf/archive/refs/tags/v3.21.12.tar.gz",
    debian: "protobuf",
    sha256: ["930c2c3b5ecc6c9c12615cf5ad93f1cd6e12d0aba862b572e076259970ac3a53"],
  },
  json: {
    folder: "json-3.11.2",
    url: "https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz",
    debian: "nlohmann-json3",
    sha256: ["d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273"],
  },
  zlib: {
    folder: "zlib-1.2.13",
    url: "https://github.com/madler/zlib/releases/download/v1.2.13/zlib-1.2.13.tar.gz",
    debian: "zlib",
    sha256: [
      "b3a24de97a8fdbc835b9833169501030b8977031bcb54b3b3ac13740f846ab30",
      "71feb7947e3c00ef125f83b79a4e529bde31171e5babe48b391f06758d1ab0a1",
    ],
  },
  yaml: {
    folder: "yaml-0.2.5",
    url: "https://github.com/yaml/libyaml/archive/refs/tags/0.2.5.tar.gz",
    debian: "libyaml",
    sha256: ["fa240dbf262be053f3898006d502d514936c818e422afdcf33921c63bed9bf2e"],
  },
  googletest: {
    folder: "googletest-1.12.1",
    url: "https://github.com/google/googletest/archive/refs/tags/release-1.12.1.tar.gz",
    debian: "googletest",
    sha256: ["81964fe578e9bd7c94dfdb09c8e4d6e6759e19967e397dbea48d1c10e45d0df2"],
  },
};

/** @type {(library: Library, scratch: string) => void} */
function downloadFromUpstream(library, scratch) {
  const options = ["--fail", "--silent", "--location", "--connect-timeout", "15"];
  attempt("curl", [...options, "--output", join(scratch, "upstream.tar.gz"), library.url]);
}

/**
 * Uses the system's mirror with private package lists, which needs no root and changes nothing.
 * @type {(library: Library, scratch: string) => void}
 */
function downloadFromDebian(library, scratch) {
  const format = ["--no-release-info", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)"];
  const mirror = output("apt-get", ["indextargets", ...format, "Identifier: Packages"])
    .split("\n")
    .find((line) => line.endsWith(" bookworm main"));
  if (!mirror) return;
  for (const folder of ["lists/partial", "cache/archives/partial", "parts"]) {
    mkdirSync(join(scratch, folder), { recursive: true });
  }
  writeFileSync(join(scratch, "sources.list"), `deb-src ${mirror}\n`);
  const apt = [
    `-oDir::Etc::SourceList=${scratch}/sources.list`,
    `-oDir::Etc::SourceParts=${scratch}/parts`,
    `-oDir::State::Lists=${scratch}/lists`,
    `-oDir::Cache=${scratch}/cache`,
  ];
  const source = ["source", "--download-only", "--tar-only", library.debian];
  output("apt-get", [...apt, "update"]);
  output("apt-get", [...apt, ...source], { cwd: scratch });
}

/** @type {(library: Library, folder: string) => string | undefined} */
function findArchive(library, folder) {
  return readdirSync(folder)
    .filter((name) => /\.tar\.(gz|bz2|xz)$/.test(name))
    .map((name) => join(folder, name))
    .find((path) =>
      library.sha256.includes(createHash("sha256").update(readFileSync(path)).digest("hex")),
    );
}

/**
 * @param {Library} library
 * @returns {string} The folder that holds its source.
 */
export function librarySource(library) {
  const source = cached(library.folder, (folder) => {
    announce(`Fetching the source of ${library.folder}`);
    const scratch = mkdtempSync(join(tmpdir(), "tensorloupe-"));
    try {
      let archive = findArchive(library, CACHE);
      for (const download of [downloadFromUpstream, downloadFromDebian]) {
        if (archive) break;
        download(library, scratch);
        archive = findArchive(library, scratch);
      }
      if (!archive) return false;
      mkdirSync(folder);
      return attempt("tar", ["-xf", archive, "-C", folder, "--strip-components=1"]);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  });
  if (source) return source;
  throw new SetupError(
    `Could not download ${library.url} with SHA-256 ${library.sha256[0]}. ` +
      `Install curl, or save that file in ${CACHE}, and run this again.`,
  );
}
