import { describe, expect, test } from "vitest";
import { correctionsIn } from "../../core/workflow/reply.ts";
import { correctConfig } from "../../engine/checks/detect/corrections.ts";
import { detectChecks } from "../../engine/checks/detect.ts";
import { allCommandsOf, projectCommands, uncoveredCode } from "../../engine/checks/select.ts";
import { Project } from "../support/project.ts";

const manifest = (scripts, rest = {}) => JSON.stringify({ scripts, ...rest });
const scripts = (...names) => manifest(Object.fromEntries(names.map((name) => [name, "x"])));
const crate = (name, rest = "") => `[package]\nname = "${name}"\n${rest}`;
const pom = (name, rest = "") => `<project><artifactId>${name}</artifactId>${rest}</project>`;
const PYTEST = "[tool.pytest.ini_options]\n";

function repository(files) {
  const project = new Project().write(files);
  project.git("init");
  return project;
}

test.each<[string, object, object]>([
  [
    "a manifest with a BOM, and its lock file",
    { "package.json": `\uFEFF${scripts("test", "type-check")}`, "pnpm-lock.yaml": "" },
    { test: "pnpm test", types: "pnpm run type-check" },
  ],
  [
    "a build that would replace the stubs which the tests run on",
    { "package.json": manifest({ test: "jest", build: "preconstruct build", postinstall: "preconstruct dev" }) },
    { test: "npm test" },
  ],
  ["npm's placeholder", { "package.json": manifest({ test: 'echo "Error: no test specified" && exit 1' }) }, {}],
  ["torn manifests", { "package.json": "{ torn", "pyproject.toml": "[torn", "a/package.json": "[]" }, {}],
  [
    "test:unit alone",
    { "package.json": scripts("test:unit", "test:e2e"), "bun.lockb": "" },
    { test: "bun run test:unit" },
  ],
  [
    "a test script that watches",
    { "package.json": manifest({ test: "jest --watchAll", "test:ci": "jest" }) },
    { test: "npm run test:ci" },
  ],
  ["a fixer", { "package.json": manifest({ lint: "prettier -w . && npm run es -- --fix", es: "eslint ." }) }, {}],
  [
    "a fixer beside a check",
    { "package.json": manifest({ lint: "biome check --write", "lint:check": "biome check" }) },
    { lint: "npm run lint:check" },
  ],
  [
    "the nearest lock file or packageManager",
    {
      "package.json": manifest({ test: "x" }, { packageManager: "yarn@4.0.0" }),
      "web/package.json": scripts("test"),
      "web/pnpm-lock.yaml": "",
      "web/管理 画面/package.json": scripts("test"),
      "cli/package.json": scripts("test"),
    },
    {
      test: "yarn test",
      packages: { cli: { test: "yarn test" }, web: { test: "pnpm test" }, "web/管理 画面": { test: "pnpm test" } },
    },
  ],
  [
    "Python at the root, with a web package beside it",
    { "pyproject.toml": `${PYTEST}[tool.ruff]`, "uv.lock": "", "web/package.json": scripts("test") },
    { test: "uv run pytest", lint: "uv run ruff check", packages: { web: { test: "npm test" } } },
  ],
  ["two ecosystems", { "pyproject.toml": PYTEST, "package.json": scripts("test") }, { test: ["npm test", "pytest"] }],
  [
    "a target that runs both ecosystems",
    {
      "pytest.ini": "",
      "package.json": scripts("test"),
      GNUmakefile: "PY = pytest\r\ntest: js\r\n\t$(PY)\r\njs:\r\n\tnpm test\r\n",
    },
    { test: "make test" },
  ],
  [
    "a target that runs one of them",
    { "pytest.ini": "", "package.json": scripts("test"), Makefile: "test:\n\t@pytest -q\nlint := no\n" },
    { test: ["npm test", "make test"] },
  ],
  [
    "Make before Go's default",
    { "go.mod": "", Makefile: "test: build\n\tgo test\n" },
    { test: "make test", lint: "go vet ./..." },
  ],
  ["conftest.py alone", { "tests/unit/conftest.py": "" }, { test: "pytest" }],
  ["setup.cfg and PDM", { "setup.cfg": "[tool:pytest]\r\n", "pdm.lock": "" }, { test: "pdm run pytest" }],
  [
    "a dependency group that uv does not install by itself",
    { "pyproject.toml": '[dependency-groups]\ndev = ["ruff"]\ntests = ["pytest>=8"]', "uv.lock": "" },
    { test: "uv run --group tests pytest", lint: "uv run ruff check" },
  ],
  ["Poetry", { "pyproject.toml": '[tool.poetry.group.dev.dependencies]\npytest = "*"' }, { test: "poetry run pytest" }],
  [
    "a local environment",
    { ".gitignore": ".venv\n", ".venv/bin/pytest": "", "api/requirements.txt": "pytest==8\n# ruff\n" },
    { packages: { api: { test: "../.venv/bin/pytest" } } },
  ],
  ["a mere mention", { "pyproject.toml": '# pytest\n[project]\ndescription = "Not pytest"' }, {}],
  [
    "a wrapper above a module",
    { "android/gradlew": "", "android/app/build.gradle": "" },
    { packages: { "android/app": { test: "../gradlew test" } } },
  ],
  [
    "a Gradle build with settings",
    { "android/gradlew": "", "android/settings.gradle": "include ':app'", "android/app/build.gradle.kts": "" },
    { packages: { android: { test: "./gradlew test" } } },
  ],
  [
    "a Maven reactor",
    { mvnw: "", "java/pom.xml": pom("all", "<modules><module>a</module></modules>"), "java/a/pom.xml": pom("a") },
    { packages: { java: { test: "../mvnw -q test" } } },
  ],
  [
    "a Cargo workspace whose root is a package",
    { "Cargo.toml": crate("app", '[workspace]\nmembers = ["lib"]'), "lib/Cargo.toml": crate("lib") },
    { test: "cargo test --workspace", packages: { lib: { test: "cargo test" } } },
  ],
  [
    "what is no package",
    {
      "package.json": manifest({ test: "x" }, { workspaces: ["examples/*", "packages/*"] }),
      "packages/test/package.json": scripts("test"),
      "website/package.json": scripts("build"),
      ...Object.fromEntries(
        ["examples/a", "test/app", "src/__fixtures__/a", "vendor/a", "third_party/a", ".github/a", "docs"].map(
          (folder) => [`${folder}/package.json`, scripts("test")],
        ),
      ),
    },
    { test: "npm test", packages: { "packages/test": { test: "npm test" } } },
  ],
])("detects: %s", (_, files, expected) => {
  expect(detectChecks(repository(files).root)).toEqual(expected);
});

test("detection from a commit sees nothing of the working tree", () => {
  const project = repository({ "web/package.json": scripts("test"), "web/yarn.lock": "" }).commit();
  project.write({ "go.mod": "" }).remove("web");
  expect(detectChecks(project.root, "HEAD")).toEqual({ packages: { web: { test: "yarn test" } } });
});

describe("the test commands that a change calls for", () => {
  /** Their folders in order, with `.` for the root and `+` after a dependent. */
  async function due(files, changed, config?) {
    const { root } = repository(files);
    const commands = await projectCommands(root, config ?? detectChecks(root), "test", [changed].flat());
    return commands.map(({ folder, isDependent }) => `${folder || "."}${isDependent ? "+" : ""}`).join(" ");
  }
  const member = (name, dependencies = {}, test = "vitest") => manifest(test ? { test } : {}, { name, dependencies });
  const workspace = (test, more = {}) => ({
    "package.json": manifest(test ? { test } : {}, { workspaces: ["p/*"] }),
    "p/app/package.json": member("app", { ui: "*" }),
    "p/ui/package.json": member("ui", { alias: "workspace:@x/util@*" }),
    "p/util/package.json": member("@x/util"),
    "p/other/package.json": member("other"),
    ...more,
  });

  test.each([
    "",
    "npm test --workspaces --if-present",
    "pnpm -r test",
    "pnpm --filter './p/*' run test",
    "yarn workspaces foreach -A run test",
    "bun run --filter '*' test",
    "lerna run test",
    "turbo run test",
    "cd p/util && npm test && npm --prefix ../ui test",
  ])("dependents in order, and not a root that only fans out: %j", async (script) => {
    expect(await due(workspace(script), ["p/util/a.ts", "README.md"])).toBe("p/util p/ui+ p/app+");
  });

  test.each<[string, object, string | string[], string]>([
    ["a root suite", workspace("vitest"), "p/app/a.ts", "p/app ."],
    ["a root that fans out and has a suite", workspace("pnpm -r test && node --test"), "p/app/a.ts", "."],
    ["a root that may swallow a failure", workspace("pnpm -r test || true"), "p/app/a.ts", "p/app ."],
    ["a root that cannot be followed", workspace('for d in p/*; do cd "$d"; npm test; done'), "p/app/a.ts", "p/app ."],
    ["a root that calls itself", workspace("npm test"), "p/app/a.ts", "p/app"],
    [
      "a pipeline that builds first",
      workspace("turbo test", { "turbo.json": '{"tasks":{"test":{"dependsOn":["^build"]}}}' }),
      "p/util/a.ts",
      ".",
    ],
    ["a package with no script", workspace("vitest", { "p/other/package.json": "{}" }), "p/other/a.ts", "."],
    ["the same under a fan-out", workspace("pnpm -r test", { "p/other/package.json": "{}" }), "p/other/a.ts", "."],
    [
      "a dependency through a package with no script",
      workspace("", { "p/ui/package.json": member("ui", { "@x/util": "*" }, "") }),
      "p/util/a.ts",
      "p/util p/app+",
    ],
    ["a test file", workspace(""), "p/util/a.test.ts", "p/util"],
    ["the lock file", workspace("", { "py/pytest.ini": "" }), "package-lock.json", "p/util+ p/ui+ p/app+ p/other+"],
    ["shared data", workspace("", { "py/pytest.ini": "" }), "schema.json", "p/util+ p/ui+ p/app+ p/other+ py+"],
    ["an undeclared import", workspace("", { "p/other/a.js": 'require("app/x");' }), "p/app/a.ts", "p/app p/other+"],
    [
      "a relative import",
      {
        "package.json": "{}",
        "a/package.json": member("a"),
        "a/x.ts": 'import "../shared/b";',
        "c/package.json": member("c"),
      },
      "shared/b.ts",
      "a+",
    ],
    [
      "file: and link:, in a circle",
      {
        "a/package.json": member("a", { b: "file:../私の b/" }),
        "私の b/package.json": member("b", { a: "link:../a" }),
      },
      "私の b/x.js",
      "私の b a+",
    ],
    ["the web beside Python", { "pytest.ini": "", "web/package.json": member("web") }, "web/a.ts", "web"],
    ["Python beside the web", { "pytest.ini": "", "web/package.json": member("web") }, "app/a.py", "."],
    ["a native extension", { "pytest.ini": "", "rust/Cargo.toml": crate("x") }, "rust/src/lib.rs", "rust ."],
    [
      "uv and Poetry path sources",
      {
        "lib/pyproject.toml": PYTEST,
        "a/pyproject.toml": `${PYTEST}[tool.uv.sources]\nlib = { path = "../lib" }`,
        "b/pyproject.toml": `${PYTEST}[tool.poetry.dependencies]\na = { path = "../a" }`,
        "c/requirements.txt": "pytest\r\n-e ../b\r\n",
        "d/pyproject.toml": PYTEST,
      },
      "lib/x.py",
      "lib a+ b+ c+",
    ],
    [
      "a uv workspace",
      {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["p/*"]',
        "p/a/pyproject.toml": `${PYTEST}[project]\nname = "a"\ndependencies = ["My.Lib>=1"]`,
        "p/lib/pyproject.toml": `${PYTEST}[project]\nname = "my_lib"`,
      },
      "p/lib/x.py",
      "p/lib p/a+",
    ],
    [
      "go.work and replace",
      {
        "go.work": "use (\n\t./a\n\t./lib // shared\n\t./z\n)\n",
        "lib/go.mod": "module x.org/lib\n",
        "a/go.mod": "module x.org/a\n",
        "a/cmd/main.go": 'import "x.org/lib/text"\n',
        "b/go.mod": "module x.org/b\nreplace x.org/a => ../a\n",
        "z/go.mod": "module x.org/z\n",
      },
      "lib/text/t.go",
      "lib a+ b+",
    ],
    [
      "a virtual Cargo workspace",
      {
        "Cargo.toml": '[workspace]\nmembers = ["c/*"]\n[workspace.dependencies]\nlib = { path = "c/lib" }',
        "c/lib/Cargo.toml": crate("lib"),
        "c/app/Cargo.toml": crate("app", "[dev-dependencies]\nlib.workspace = true"),
        "c/z/Cargo.toml": crate("z"),
      },
      "c/lib/src/lib.rs",
      "c/lib c/app+",
    ],
    [
      "a Cargo root that uses its member",
      {
        "Cargo.toml": crate("app", '[workspace]\n[dependencies]\nlib = { path = "lib" }'),
        "lib/Cargo.toml": crate("lib"),
      },
      "lib/src/lib.rs",
      ".",
    ],
    ["no change to go by", workspace("pnpm -r test"), [], "p/util p/ui p/app p/other"],
  ])("%s", async (_, files, changed, expected) => {
    expect(await due(files, changed)).toBe(expected);
  });

  test("packages that a person wrote, or that an earlier release saved", async () => {
    const each = (test, ...folders) => Object.fromEntries(folders.map((folder) => [folder, { test }]));
    const maven = {
      "pom.xml": pom("all", "<modules><module>api</module><module>core</module><module>z</module></modules>"),
      "api/pom.xml": pom("api", "<dependencies><dependency><artifactId>core</artifactId></dependency></dependencies>"),
      "core/pom.xml": pom("core"),
      "z/pom.xml": pom("z"),
    };
    const modules = each("mvn -q test", "api", "./core/", "z");
    expect(await due(maven, "core/A.java", { packages: modules })).toBe("core api+");
    expect(await due(maven, "core/A.java", { test: "mvn test", packages: modules })).toBe(".");

    const gradle = {
      "settings.gradle": "",
      "app/build.gradle": "implementation(projects.lib.dataModel)",
      "lib/data-model/build.gradle": "api project(':base')",
      "base/build.gradle": "",
      "z/build.gradle": "",
    };
    const packages = each("gradle test", "app", "lib\\data-model", "base", "z");
    expect(await due(gradle, "base/A.kt", { packages })).toBe("base lib/data-model+ app+");

    const bare = { packages: each("./check", "a", "b", "gone") };
    expect(await due({ "a/x.c": "", "b/x.c": "" }, "a/x.c", bare)).toBe("a");
    expect(await due({ "a/x.c": "", "b/x.c": "" }, "gone/x.c", bare)).toBe("a+ b+");
    expect(
      await due(workspace("pnpm -r test"), "p/ui/a.ts", { test: "npm test", packages: each("npm test", "p/ui") }),
    ).toBe(".");
  });

  test("a report goes with the test command, and is no command", async () => {
    const config = { test: ["pytest", "./t"], lint: "./l", test_report: "out.xml" };
    const reports = async (kind) => (await projectCommands("", config, kind, ["a"])).map(({ report }) => report);
    expect([await reports("test"), await reports("lint")]).toEqual([[undefined, "out.xml"], [undefined]]);
    expect(allCommandsOf(config)).toEqual(["pytest", "./t", "./l"]);
  });
});

test("code is uncovered where no test command reaches its folder in its language", async () => {
  const code = ["app/a.py", "web/src/a.ts", "cmd/a.go", "tool/a.go"];
  const others = ["web/vite.config.ts", "README.md", "data/a.json", "examples/a.rb", "go.mod", "tool/go.mod"];
  const { root } = repository({
    ...Object.fromEntries([...code, ...others].map((path) => [path, ""])),
    Makefile: "test:\n\trm -rf out\n\tgo test ./...\n",
  });
  const uncovered = (config) => uncoveredCode(root, config, [...code, ...others, "web/deleted.ts"]);
  expect(await uncovered({})).toEqual(code);
  expect(await uncovered({ test: "pytest" })).toEqual(code.slice(1));
  expect(await uncovered({ test: "make test", packages: { web: { test: "vitest" } } })).toEqual([
    "app/a.py",
    "tool/a.go",
  ]);
  expect(await uncovered({ test: "./run-all" })).toEqual([]);
});

describe("corrections", () => {
  const corrected = async (text, reply) => {
    const { root } = new Project().write({ "web/a": "", "私の app/a": "" });
    return (await correctConfig(root, { path: "config.yaml", text }, correctionsIn(reply), "en")).text;
  };
  const CONFIG = "# Ours\nchecks:\n  test: npm test # slow\n  lint: npm run lint\n\n# Kept\nguard:   warn\n";

  test.each([
    [CONFIG, "lint: none", CONFIG.replace("  lint: npm run lint\n", "")],
    [CONFIG, "Approve\nTest: $ pnpm vitest run", CONFIG.replace("npm test", "pnpm vitest run")],
    [
      "checks:\r\n  test: a\r\n",
      "私の app test：npm test",
      "checks:\r\n  test: a\r\n  packages:\r\n    私の app:\r\n      test: npm test\r\n",
    ],
    ["checks:\n  packages:\n    ./web/:\n      test: a\n", "web test: なし", "checks: {}\n"],
    [
      "checks:\n  test:\n    - a\n    - b\n",
      "test 2: pytest; lint: `x; y`",
      "checks:\n  test:\n    - a\n    - pytest\n  lint: x; y\n",
    ],
    ["Checks:\n  Test: [a, b]\n", "test 1: none", "checks:\n  Test: b\n"],
    ['{"checks":{"test":"a"}}', "setup: none", '{ "checks": { "test": "a", setup: "" } }\n'],
  ])("%j with %j", async (text, reply, expected) => {
    expect(await corrected(text, reply)).toBe(expected);
  });

  test.each(["run npm run test:unit", "test: npm test\nand then deploy", "test:", "approve"])("%j is none", (reply) => {
    expect(correctionsIn(reply)).toBeUndefined();
  });

  test.each([
    ["test: please use vitest", "does not read as a command"],
    ["test: npm test?", "does not read as a command"],
    ["test: npm test 'open", "does not read as a command"],
    ["I think the test: npm test", "is not a folder"],
    ["../ test: npm test", "is not a folder"],
    ["test 2: npm test", 'no "test 2"'],
  ])("%j is refused", async (reply, cause) => {
    await expect(corrected(CONFIG, reply)).rejects.toThrow(cause);
  });
});
