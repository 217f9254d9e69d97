/** Computes each answer once. Pass a `WeakMap` if the keys are objects that should not be kept alive. */
export function memoize<Key, Answer>(
  compute: (key: Key) => Answer,
  answers: Pick<Map<Key, Answer>, "has" | "get"> & { set(key: Key, answer: Answer): unknown } = new Map(),
): (key: Key) => Answer {
  return (key) => {
    if (!answers.has(key)) answers.set(key, compute(key));
    return answers.get(key) as Answer;
  };
}
