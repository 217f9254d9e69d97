// How `aidlc run` starts a host with no person there, and learns why it stopped.

/** What a host's output says of its own end. Whether the work is done is read from the record, never from here. */
export interface HostEnding {
  /** The calls that the host's permissions refused. */
  denied: { tool: string; command?: string }[];
  isOverBudget?: boolean;
  /** The host's own error, such as a missing login. */
  error?: string;
  /** What a person can do about `denied`. */
  remedy: string;
}

export interface Headless {
  /** The program and its arguments. They grant nothing, so the host has exactly the permissions of its own settings. */
  command(prompt: string, dollars: number): [string, ...string[]];
  /** Whether it can stop at an amount of money. If not, `command` ignores the amount. */
  limitsCost: boolean;
  /** What a checkout's own files forbid the host, each with its file. A worktree has these only once they are committed. */
  restrictionsIn(root: string): { file: string; text: string }[];
  /** Why a host in which aidlc's hooks ran may still have started no work. */
  whenIdle: string;
  /** `log` is the path of all that the host printed, and `home` the checkout whose settings apply. */
  endingIn(log: string, home: string): HostEnding;
}
