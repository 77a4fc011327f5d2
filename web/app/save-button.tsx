import { Share } from "lucide-preact";
import { useState } from "preact/hooks";
import { IconButton, ProblemNote } from "../widgets/controls.tsx";
import { useQuery } from "../widgets/use-query.ts";
import { Dialog } from "./dialog.tsx";

function LazySaveDialog({ onClose }: { onClose: () => void }) {
  const { value: module, problem } = useQuery(() => import("./save-dialog.tsx"), []);
  if (module) return <module.SaveDialog onClose={onClose} />;
  return problem ? (
    <Dialog title="Save as HTML" onClose={onClose}>
      <ProblemNote problem={problem} />
    </Dialog>
  ) : null;
}

export function SaveButton() {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <IconButton icon={Share} label="Save as HTML" onClick={() => setIsOpen(true)} />
      {isOpen && <LazySaveDialog onClose={() => setIsOpen(false)} />}
    </>
  );
}
