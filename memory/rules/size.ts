import { formatBytes } from "../../core/limits.ts";

export interface Size {
  bytes: number;
  tokens: number;
}

/** Tokens by rule of thumb, since each model has its own tokenizer: four ASCII characters make one, as does any other. */
export function sizeOf(text: string): Size {
  const others = text.match(/\P{ASCII}/gu) ?? [];
  const ascii = text.length - others.join("").length;
  return { bytes: Buffer.byteLength(text), tokens: Math.ceil(ascii / 4) + others.length };
}

export const describeSize = ({ bytes, tokens }: Size): string => `${formatBytes(bytes)}, about ${tokens} tokens`;
