/** What a page may load beyond `allowed`: diagrams, which are `data:` images, and nothing else. */
export const contentPolicy = (...allowed: string[]): string =>
  [
    "default-src 'none'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    // No string can become markup or code, even through a slip in the page's own script.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
    ...allowed,
  ].join("; ");
