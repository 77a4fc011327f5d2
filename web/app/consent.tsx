// Asks before the page talks to another origin.
import { signal } from "@preact/signals";
import { Dialog } from "../widgets/dialog.tsx";

type Subject = "address" | "redirect";
type Question = { url: URL; subject: Subject; answer(agrees: boolean): void };

const questions = signal<readonly Question[]>([]);

export function askConsent(url: URL, subject: Subject): Promise<boolean> {
  return new Promise((resolve) => {
    const question: Question = {
      url,
      subject,
      answer(agrees) {
        questions.value = questions.value.filter((other) => other !== question);
        resolve(agrees);
      },
    };
    questions.value = [...questions.value, question];
  });
}

export function ConsentDialog() {
  const [question] = questions.value;
  if (!question) return null;
  const { url, subject, answer } = question;
  const isRedirect = subject === "redirect";
  return (
    <Dialog
      key={question}
      title={isRedirect ? "Follow a redirect?" : `Open data from ${url.host}?`}
      onClose={() => answer(false)}
    >
      <p class="dialog-address mono">{url.href}</p>
      <p>
        {isRedirect
          ? "This address sends its requests on to another one, and the browser does not say " +
            "which. Whoever runs that one will see the requests and your IP address."
          : "This link names data on another site. Nothing has been fetched yet. That site will " +
            "see the requests and your IP address, and none of your own files."}
      </p>
      <footer>
        <button type="button" class="button" onClick={() => answer(false)}>
          Cancel
        </button>
        <button type="button" class="button primary" onClick={() => answer(true)}>
          {isRedirect ? "Follow" : "Fetch and open"}
        </button>
      </footer>
    </Dialog>
  );
}
