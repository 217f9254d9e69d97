// Mermaid is drawn here and sent as an image, so the page and the export need none of its code.
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Mermaid } from "mermaid";
import { messageOf } from "../../../core/errors.ts";
import { packageRoot } from "../../../core/files/root.ts";
import type { Diagram } from "../model/content.ts";

/** Its own build, which the bundler only copies. Loading it sets a global. */
function loadMermaid(): Mermaid {
  const file = join(packageRoot(), "dist/view/mermaid.cjs");
  createRequire(file)(file);
  return (globalThis as unknown as { mermaid: Mermaid }).mermaid;
}

export async function drawDiagram(source: string): Promise<Pick<Diagram, "image" | "error">> {
  try {
    const config = { theme: "auto", securityLevel: "stricter" } as const;
    const { svg, width, height } = await loadMermaid().render("diagram", source, { config });
    const src = `data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`;
    return { image: { src, width: Math.ceil(width), height: Math.ceil(height) } };
  } catch (error) {
    return { error: messageOf(error).split("\n", 1)[0] };
  }
}
