// A willing agent and a willing person who know the skill and nothing else: each step comes from what was printed.
import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { isConductorVerb } from "../../core/model/verbs.ts";
import { BUG, REQUEST, ROUTES, soundText, stageFileOf } from "./method.ts";
import type { Seat } from "./seat.ts";

const BLANKS = { request: REQUEST, text: "say more", "the person's wishes": "say more" };

const commandsIn = (text) =>
  [...text.matchAll(/`((?:aidlc|git) [^`]+)`/g)].map(([, command]) =>
    command.replace(/<([^>]+)>/g, (blank, name) => BLANKS[name] ?? blank),
  );

const wordsOf = (command) => [...command.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(([, a, b, c]) => a ?? b ?? c);

export class Reader {
  /** How often each refusal has come since work last moved on. A second time calls for the remedy's next way. */
  private readonly refusals = new Map<string, number>();
  private edits = 0;

  constructor(
    private readonly seat: Seat,
    private readonly scope: string,
    /** Whether writes are put to the guards first, which costs a process each. */
    private readonly guarded = false,
  ) {}

  step() {
    const { seat } = this;
    const { directive } = seat;
    switch (directive.kind) {
      case "load-steering":
        return seat.call("continue", directive.continue_token);
      case "run-stage":
      case "review":
        this.refusals.clear();
        return this.work(directive, directive.edits_code && ".");
      case "invoke-swarm":
        return this.work(directive.units[0], directive.units[0].worktree);
      case "ask":
        return this.answer(directive);
      case "error":
        return this.remedy(directive);
      case "wait":
      case "done":
        return seat.call("next");
      default:
        return this.run(commandsIn(directive.message)[0] ?? "aidlc next");
    }
  }

  private work({ stage, outputs, report_token, unit = "app" }, codeFolder) {
    for (const path of outputs) this.write(path, soundText(path));
    if (codeFolder) this.write(`${codeFolder}/src/${unit}.js`, `// ${unit} by ${this.seat.name}, ${++this.edits}\n`);
    if (codeFolder === "." && (stage === "diagnose" || this.seat.project.has(BUG))) this.pinBug(stage === "diagnose");
    return this.seat.call("report", report_token);
  }

  private pinBug(isRed) {
    this.write(BUG, isRed ? "// RED\n" : "// green\n");
  }

  private write(path, text) {
    if (this.guarded) expect(this.seat.session.edit(path).denied, `asked to write ${path}`).toBeUndefined();
    this.seat.project.write({ [path]: text });
  }

  private answer({ id, topic, options, reserved }) {
    // A seat is one session in one checkout, so it declines a worktree.
    const [first] = options.filter((option) => option !== "worktree");
    if (!reserved) return this.seat.call("answer", id, topic === "scope" ? this.scope : first);
    if (this.seat.shown) this.seat.decide(options[0]);
    return this.seat.call("next");
  }

  private remedy({ code, message, fix, file, line }) {
    const { seat } = this;
    const again = () => seat.call(...seat.command);
    const times = this.refusals.get(message) ?? 0;
    this.refusals.set(message, times + 1);
    const commands = commandsIn(fix);

    if (/Write it, then report again/.test(fix)) {
      this.write(file, soundText(file));
      return again();
    }
    // Only an unattended run is told this, and the walk then hands the work back to a session with a person.
    if (/^Stop and say so/.test(fix)) return seat.call("next");
    if (/if the fault is there, run/.test(fix)) return this.run(commands[1]);
    if (/nothing pins the bug/.test(message)) this.pinBug(true);
    else if (/ask the person to mend it/.test(fix)) new Reader(seat, this.scope).mendCode();
    else if (/Mend the work|Resolve the conflict markers/.test(fix))
      this.mendCode(/Its code is in (\S+):/.exec(fix)?.[1]);
    else if (/Finish or abort that/.test(fix)) {
      seat.project.commit("Merge");
      return again();
    } else if (/leave plan mode/.test(fix)) {
      seat.session.prompt("/aidlc");
      return seat.call("next");
    } else if (/^Ask the person/.test(fix)) {
      seat.decide("approve", "typed");
      return seat.call("next");
    } else if (file && code !== "LOG_DAMAGED" && (line || code === "NOT_UTF8")) {
      // The message says what is missing, or else the fix says how the named file should read.
      const path = stageFileOf(/no stage (?:writes )?"(.+?)"/.exec(message)?.[1]) ?? file;
      this.write(path, soundText(path, ROUTES[this.scope].files));
      return again();
    }
    // The refusal of a mistyped command offers words, and the skill says what is always safe.
    if (commands.length === 0 && seat.command.length > 1 && !/^(?:report|continue)$/.test(seat.command[0]))
      return seat.call("next");
    expect(commands, `a remedy to follow in: ${fix}`).not.toEqual([]);
    return this.run(commands[times % commands.length]);
  }

  private mendCode(folder = ".") {
    const { project } = this.seat;
    for (const name of readdirSync(project.path(`${folder}/src`))) {
      const path = `${folder}/src/${name}`;
      if (/BROKEN|RED|^<{7}/m.test(project.read(path))) this.write(path, `// ${name}, mended\n`);
    }
  }

  /** Runs a printed command word for word. After any but the conductor's, the workflow is asked again. */
  private run(command) {
    const { seat } = this;
    const [program, ...args] = wordsOf(command);
    if (this.guarded) expect(seat.session.shell(command).denied, `told to run ${command}`).toBeUndefined();
    if (program === "aidlc" && isConductorVerb(args[0])) return seat.call(...args);
    const { status, stderr } = seat.project.run("sh", ["-c", command]);
    seat.note(`  ${command} → ${status} ${stderr.trim()}`);
    return seat.call("next");
  }
}
