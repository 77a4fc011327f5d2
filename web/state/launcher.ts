/** If the page was served by the launcher, opens the launcher's folder. Called once, at start. */
export function openLaunchedFolders(): void {}
