// The frame in a notebook's cell. Only the browser knows by which way it can reach the launcher.
{
  /** Jupyter's own address for the port, if jupyter-server-proxy is there to pass it on. */
  const throughJupyter = async ({ port, pathname }) => {
    const config = JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");
    const base = config.baseUrl ?? document.body.dataset.baseUrl;
    if (!base) return undefined;
    const page = `${base}proxy/${port}${pathname}`;
    const answer = await fetch(`${page}icon.svg`).catch(() => undefined);
    const isLaunchers = answer?.ok || answer?.headers.has("WWW-Authenticate");
    return isLaunchers ? page : undefined;
  };

  const Frame = class extends HTMLElement {
    async connectedCallback() {
      if (this.querySelector("iframe")) return;
      const { address, proxy, ticket, height } = this.dataset;
      const frame = Object.assign(document.createElement("iframe"), {
        title: "Tensorloupe",
        allow: "clipboard-write",
        style: `display: block; width: 100%; height: ${height}px; border: 0`,
      });
      const link = Object.assign(document.createElement("a"), { target: "_blank" });
      const note = Object.assign(document.createElement("div"), { style: "font-size: 12px" });
      this.replaceChildren(frame, note);

      const direct = new URL(address);
      // Under the notebook's own name, the frame's cookie also serves in a tab.
      if (direct.hostname === "localhost" && location.hostname === "127.0.0.1") {
        direct.hostname = location.hostname;
      }
      const proxied = proxy || (await throughJupyter(direct));
      const page = new URL(proxied ?? direct, document.baseURI);
      frame.src = `${page}?token=${ticket}`;
      Object.assign(link, { href: page, textContent: "Open in a tab" });
      note.append(link);
      if (!proxied) {
        note.append(
          ". If Jupyter runs on another machine, install jupyter-server-proxy there, " +
            `or forward port ${direct.port}.`,
        );
      }
    }
  };
  if (!customElements.get("tensorloupe-frame")) customElements.define("tensorloupe-frame", Frame);
}
