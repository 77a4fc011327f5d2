// Asks for the launcher's token when a page that is already open is no longer let in.
import { useState } from "preact/hooks";
import { isAskingForToken, submitToken } from "../state/launcher.ts";
import { Dialog } from "../widgets/dialog.tsx";

function TokenForm() {
  const [text, setText] = useState("");
  const [wasRefused, setWasRefused] = useState(false);
  const close = () => {
    isAskingForToken.value = false;
  };
  async function onSubmit(event: Event) {
    event.preventDefault();
    setWasRefused(false);
    setWasRefused(!(await submitToken(text)));
  }
  return (
    <Dialog title="The launcher needs its token" onClose={close}>
      <p>
        It makes a new one at each start, and prints an address that ends in it. Paste that address
        or the token, and this page goes on where it was.
      </p>
      <form id="token-form" class="address-form" onSubmit={onSubmit}>
        <input
          class="text-box"
          aria-label="Token"
          placeholder="Token"
          autocomplete="off"
          spellcheck={false}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </form>
      {wasRefused && (
        <p class="problem-note" role="alert">
          The launcher did not take that token. Use the one that it printed last.
        </p>
      )}
      <footer>
        <button type="button" class="button" onClick={close}>
          Later
        </button>
        <button type="submit" form="token-form" class="button primary" disabled={!text.trim()}>
          Continue
        </button>
      </footer>
    </Dialog>
  );
}

export const TokenDialog = () => (isAskingForToken.value ? <TokenForm /> : null);
