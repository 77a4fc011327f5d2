import { Gauge, Hourglass } from "lucide-preact";
import {
  bottlenecksAmong,
  describeAlike,
  describeUnclear,
} from "../../engine/joining/bottlenecks.ts";
import { verdictsOf } from "../../state/profile-verdicts.ts";
import { showProfile, traces } from "../../state/profiles.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { Finding, Findings, Link } from "./finding.tsx";

/** Without what the profilers add, which would leave no room for the run's folder. */
const shortName = (path: string) =>
  path.replace(/plugins\/profile\/[^/]+\/|\.\d{13,}\.pt\.trace\.json(\.gz)?$|\.xplane\.pb$/g, "");

export function ProfileFindings() {
  const all = traces.value;
  const { value: found } = useQuery(async () => bottlenecksAmong(await verdictsOf(all)), [all]);
  if (all.length === 0) return null;
  const { stragglers = [], bottlenecks = [], unclear = [] } = found ?? {};
  const items = [
    ...stragglers.map(({ profile, message }) => ({
      profile,
      icon: Hourglass,
      lead: message,
      more: [],
    })),
    ...bottlenecks.map(({ profile, others }) => ({
      profile,
      icon: Gauge,
      lead: `${profile.diagnosis.headline}.`,
      more: [
        ...profile.diagnosis.advice,
        ...(others.length > 0 ? [describeAlike(others.length)] : []),
      ],
    })),
  ];
  const [firstUnclear] = unclear;
  return (
    <Findings
      title="Bottlenecks"
      items={items}
      none={found ? "" : "Looking…"}
      footer={
        firstUnclear && (
          <p>
            <Link onClick={() => showProfile(firstUnclear.name)}>
              {describeUnclear(unclear.length)}
            </Link>
          </p>
        )
      }
    >
      {({ profile, icon, lead, more }) => (
        <Finding icon={icon} tone="muted" of={shortName(profile.name)}>
          <Link onClick={() => showProfile(profile.name)}>{lead}</Link>
          {more.length > 0 && <p class="muted">{more.join(" ")}</p>}
        </Finding>
      )}
    </Findings>
  );
}
