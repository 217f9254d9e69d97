export type Group<T> = [T, ...T[]];

export function addTo<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, Key>(items: readonly T[], keyOf: (item: T) => Key): Map<Key, Group<T>> {
  const groups = new Map<Key, Group<T>>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

/** How often each item occurs. */
export function countEach<T>(items: Iterable<T>): Map<T, number> {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/** Returns a function that takes one copy of an item out of `items`, and says whether there was one left. */
export function takerOf<T>(items: Iterable<T>): (item: T) => boolean {
  const counts = countEach(items);
  return (item) => {
    const count = counts.get(item) ?? 0;
    if (count > 0) counts.set(item, count - 1);
    return count > 0;
  };
}

export const lastOf = <T>(group: Group<T>): T => group.at(-1) ?? group[0];
