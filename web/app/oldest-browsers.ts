/** The first versions with both popovers and URL.canParse(), which are the newest things in use. */
export const OLDEST_BROWSERS = { chrome: 120, firefox: 125, safari: 17 };

export const isBrowserTooOld = (): boolean =>
  !("showPopover" in HTMLElement.prototype && "canParse" in URL);
