import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { problemOf } from "../../core/errors.ts";
import { findRoot } from "../../core/files/root.ts";
import { randomHex } from "../../core/files/secrets.ts";
import { packageVersion } from "../../core/files/shipped.ts";
import { toJsonLine } from "../../core/text/wire.ts";
import { askingThePerson } from "./elicit.ts";
import { run } from "./run.ts";
import { INSTRUCTIONS, TOOLS } from "./tools.ts";

/** Serves until the client hangs up. It never returns, since standard output is the protocol's alone. */
export async function serve(cwd: string): Promise<never> {
  const mcp = new McpServer({ name: "aidlc", version: packageVersion() }, { instructions: INSTRUCTIONS });
  // Not the host's session: no hook would tell the server when that is cleared or compacted.
  const sessionId = process.env.AIDLC_SESSION || `mcp-${randomHex(12)}`;

  for (const [name, tool] of TOOLS) {
    const annotations = { readOnlyHint: tool.readOnly, destructiveHint: false, openWorldHint: false };
    const config = { description: tool.description, inputSchema: tool.schema, annotations };
    mcp.registerTool(name, config, async (given, { signal, requestId }) => {
      const answer = async () => {
        const caller = { cwd: await projectFolder(mcp, cwd), sessionId };
        const printed = await run(caller, tool.commandLine(given));
        return askingThePerson(mcp.server, caller, printed, { signal, relatedRequestId: requestId });
      };
      const text = await answer().catch((error: unknown) => toJsonLine({ kind: "error", ...problemOf(error) }));
      return { content: [{ type: "text", text }], isError: JSON.parse(text).kind === "error" };
    });
  }

  await mcp.connect(new StdioServerTransport());
  // Closing ends the wait for a form that no one will answer now.
  process.stdin.once("end", () => void mcp.close());
  return new Promise(() => undefined);
}

/** Some clients start their servers in the home folder, and name the project as a root. */
async function projectFolder({ server }: McpServer, cwd: string): Promise<string> {
  const own = findRoot(cwd);
  if (own || !server.getClientCapabilities()?.roots) return own ?? cwd;
  const { roots } = await server.listRoots();
  return roots.map(({ uri }) => findRoot(fileURLToPath(uri))).find(Boolean) ?? cwd;
}
