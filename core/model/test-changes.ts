// What a change did to the tests, as their syntax trees show it. Paths are the project's, with `/`.

/** A file's text on either side of a change. A side on which it does not exist is absent. */
export interface FileVersions {
  path: string;
  before?: string;
  after?: string;
}

/** A test as its source declares it. One declaration may run as many tests. */
export interface DeclaredTest {
  file: string;
  /** The title as written, placeholders included, or the name of the function or method. */
  title: string;
  suites: string[];
  line: number;
  /** A digest of all that the test does and expects, ignoring its layout, comments, title and place. */
  digest: string;
}

export const WEAKENINGS = [
  "removed",
  "skipped",
  "focused",
  "expected-to-fail",
  "not-collected",
  "assertion-dropped",
  "assertion-loosened",
  "assertion-swallowed",
  "assertion-vacuous",
  "assertion-unreachable",
  /** A script or a recipe no longer fails when its tests do. */
  "failure-ignored",
] as const;

export interface Weakening {
  kind: (typeof WEAKENINGS)[number];
  /** Where the test is now or, if it is gone, where it was. */
  file: string;
  line?: number;
  /** The test's title, or the name of the suite, helper or script. */
  test: string;
  /** The code at issue, on one line. */
  detail?: string;
}

export interface ChangedExpectation {
  file: string;
  line: number;
  test: string;
  before: string;
  after: string;
}

export interface TestChanges {
  weakenings: Weakening[];
  expectations: ChangedExpectation[];
  added: DeclaredTest[];
  /** The tests that exist on both sides but differ in their digest, title, suites or file. */
  altered: { before: DeclaredTest; after: DeclaredTest }[];
}
