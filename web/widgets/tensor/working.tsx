/** Work under way, of which `share` is done. */
export function Working({ label, share }: { label: string; share: number }) {
  return (
    <span class="tensor-working muted">
      <progress aria-label={label} value={share} />
      {label}… {Math.floor(share * 100)}%
    </span>
  );
}
