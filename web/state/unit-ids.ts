// Units from every source draw on the same counters.

let nextId = 0;
let nextRevision = 0;

export const newUnitId = (): number => nextId++;
export const newRevision = (): number => nextRevision++;
