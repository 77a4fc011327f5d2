import { addressed } from "../../state/address.ts";
import { shownTags } from "../../state/tag-groups.ts";
import { Dashboard } from "../../widgets/dashboard.tsx";
import { ScalarCard } from "./scalar-card.tsx";
import "./scalars.css";

const isLog = addressed("log", false);
const tags = shownTags((tag) => tag.is_scalar);

export function ScalarsView() {
  const toggleLog = () => {
    isLog.value = !isLog.value;
  };
  const controls = (
    <button type="button" class="button" aria-pressed={isLog.value} onClick={toggleLog}>
      Log scale
    </button>
  );
  return (
    <Dashboard what="scalars" tags={tags.value} controls={controls}>
      {(tag) => <ScalarCard chart={tag} isLog={isLog.value} />}
    </Dashboard>
  );
}
