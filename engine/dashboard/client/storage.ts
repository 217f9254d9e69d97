// A browser may refuse storage. The page then only forgets more.

export function stored<Value>(key: string): Value | undefined {
  try {
    return JSON.parse(localStorage.getItem(`aidlc:${key}`) ?? "") as Value;
  } catch {
    return undefined;
  }
}

export function store(key: string, value: unknown): void {
  try {
    if (value === undefined) localStorage.removeItem(`aidlc:${key}`);
    else localStorage.setItem(`aidlc:${key}`, JSON.stringify(value));
  } catch {
    // As above.
  }
}
