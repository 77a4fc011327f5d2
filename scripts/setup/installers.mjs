// The package managers that set-up can ask for a program.
import { announce, attempt, cached, findProgram, SetupError } from "./shell.mjs";

/**
 * Installs conda-forge packages in a prefix of their own, in the cache.
 * @param {string} name
 * @param {string[]} packages
 * @returns {string | undefined} The prefix, unless there is no conda client or it failed.
 */
export function condaPrefix(name, packages) {
  return cached(name, (prefix) => {
    const conda = findProgram(["micromamba", "mamba", "conda"]);
    if (!conda) return false;
    announce(`Installing ${packages.join(", ")} from conda-forge`);
    const channel = ["--override-channels", "-c", "conda-forge"];
    return attempt(conda, ["create", "-y", "-p", prefix, ...channel, ...packages]);
  });
}

/**
 * Installs a Debian package if this user may do so without being asked for a password.
 * @param {string} name
 */
function aptInstall(name) {
  if (process.getuid?.() !== 0 || !findProgram(["apt-get"])) return;
  announce(`Installing ${name} with apt-get`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  attempt("apt-get", ["update", "-qq"]);
  attempt("apt-get", ["install", "-y", "-qq", "--no-install-recommends", name], { env });
}

/**
 * Finds a program that normally comes with the system, installing it where that is possible.
 * @param {string[]} names What the program may be called, best first.
 * @param {string} debianPackage
 * @param {string} purpose Completes "X is needed ...".
 */
export function systemProgram(names, debianPackage, purpose) {
  if (!findProgram(names)) aptInstall(debianPackage);
  const program = findProgram(names);
  if (program) return program;
  throw new SetupError(
    `${names[0]} is needed ${purpose}, and is not on PATH. Install it ` +
      `(on Debian or Ubuntu: sudo apt-get install ${debianPackage}) and run this again.`,
  );
}

/** Returns the path of a Chromium or Chrome. The CHROMIUM variable names a particular one. */
export function chromium() {
  const macChrome = "/Applications/Google Chrome.app/Contents/MacOS";
  const names = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
  return (
    process.env.CHROMIUM ??
    findProgram(["Google Chrome"], macChrome) ??
    systemProgram(names, "chromium", "for the browser tests (or set CHROMIUM to its path)")
  );
}

/**
 * Chromium's engine without the browser's own window, in which a page costs less than half the time.
 * Returns its path if it is installed or can be, unless CHROMIUM asks for a particular browser.
 */
export function headlessShell() {
  if (process.env.CHROMIUM) return undefined;
  const names = ["chromium-headless-shell", "chrome-headless-shell"];
  if (!findProgram(names)) aptInstall("chromium-headless-shell");
  return findProgram(names);
}

/** Returns the path of a Firefox. The FIREFOX variable names a particular one. */
export function firefox() {
  return (
    process.env.FIREFOX ??
    findProgram(["firefox"], "/Applications/Firefox.app/Contents/MacOS") ??
    systemProgram(
      ["firefox-esr", "firefox"],
      "firefox-esr",
      "for the tests of the single file (or set FIREFOX to its path)",
    )
  );
}
