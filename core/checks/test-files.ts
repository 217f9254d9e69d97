// Tests, by the names and folders that the common frameworks give them. Paths are the project's, with `/`.

const AMONG_TESTS =
  /(?:^|\/)(?:[Tt]ests?|__tests__|specs?|e2e|[\w-]+\.Tests?)\/|(?:^|[/._-])(?:tests?|spec|cy)[._][^/]*$|(?:Tests?|Spec|IT)\.\w+$|\.(?:feature|bats|tftest\.hcl)$/;
const NOT_CODE = /\.(?:md|txt|json|jsonl|csv|snap|svg|lock)$|(?:^|\/)(?:fixtures?|testdata|node_modules)\//i;

/** A test, or the data that one reads. */
export const isAmongTests = (path: string): boolean => AMONG_TESTS.test(path);

export const isTestCode = (path: string): boolean => isAmongTests(path) && !NOT_CODE.test(path);
