// The open profiles, and where the user is in the Profile view.
import { batch, computed } from "@preact/signals";
import type { ProfileSummary } from "#api";
import { distinctRecordings, isTrace } from "../engine/recordings.ts";
import { addressed } from "./address.ts";
import { followName } from "./renames.ts";
import { addressedSpan } from "./time-span.ts";
import { type Named, profiles } from "./units.ts";
import { chosenView } from "./view.ts";

export type OpenProfile = Named<ProfileSummary>;

export const recordings = computed(() => distinctRecordings(profiles.value));
export const traces = computed(() => recordings.value.filter(isTrace));

const profileName = addressed("profile", "");
/** The earlier one, with which it is compared. */
export const baselineName = addressed("profile_against", "");
followName(profileName);
followName(baselineName);

/** The one that the address names, else the first. */
export const currentProfile = computed(
  () => traces.value.find(({ name }) => name === profileName.value) ?? traces.value[0],
);
export const baselineProfile = computed(() =>
  traces.value.find((one) => one.name === baselineName.value && one !== currentProfile.value),
);

export const profileZoom = addressedSpan("profile_zoom");
/** The stretch that is summed up, and the span that is shown in full. */
export const profileRange = addressedSpan("profile_range");
export const profileSpan = addressed<number | null>("profile_span", null, {
  accepts: (value): value is number =>
    Number.isInteger(value) && Number(value) >= 0 && Number(value) < 2 ** 32,
});

export function showProfile(name: string): void {
  batch(() => {
    if (name !== currentProfile.value?.name)
      profileZoom.value = profileRange.value = profileSpan.value = null;
    profileName.value = name;
    chosenView.value = "Profile";
  });
}
