import type { Transcripts } from "../../core/model/transcript.ts";
import { DEFAULT_HOST, hostOfShell } from "../../protocols/hosts/index.ts";

/** A command is not told its host, as a hook is. In a person's terminal it is the default one. */
export const hostTranscripts = (): Promise<Transcripts> => (hostOfShell() ?? DEFAULT_HOST).transcripts();
