export type Convertible = "pdf" | "word" | "html";

/** What `aidlc knowledge add` has to convert before a model can make use of it. */
export function convertibleAs(path: string): Convertible | undefined {
  if (/\.pdf$/i.test(path)) return "pdf";
  if (/\.docx$/i.test(path)) return "word";
  return /\.x?html?$/i.test(path) ? "html" : undefined;
}

export const isOtherOffice = (path: string): boolean => /\.(?:doc|rtf|od[tsp]|pptx?|xlsx?|pages)$/i.test(path);

/** Whether this is a file that editors, file managers or package managers leave in a folder. */
export const isJunk = (name: string): boolean =>
  /^(?:\.|~\$|(?:node_modules|__MACOSX|thumbs\.db|desktop\.ini)$)|~$/i.test(name);
