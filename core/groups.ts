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

export const lastOf = <T>(group: Group<T>): T => group.at(-1) ?? group[0];
