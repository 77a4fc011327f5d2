import { Subject } from "../../widgets/controls.tsx";
import { owners } from "./owners.ts";
import { changeStep, ownerName, stepName } from "./settings.ts";

export function OwnerChoice({ value }: { value: string }) {
  return (
    <Subject
      label="Profile, run or model"
      value={value}
      options={owners.value.map(({ name }) => [name, name])}
      onChange={(name) =>
        changeStep(() => {
          ownerName.value = name;
          stepName.value = "";
        })
      }
    />
  );
}
