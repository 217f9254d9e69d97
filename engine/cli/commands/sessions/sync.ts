import { WorkflowError } from "../../../../core/errors.ts";
import { CONFIG_FILE } from "../../../../core/layout.ts";
import { plural } from "../../../../core/text/phrases.ts";
import { exchangeClaims } from "../../../../memory/sessions/claims/exchange.ts";
import { surveyFor } from "../../../records/peers.ts";
import type { Invocation, Report } from "../../command.ts";

export async function sync({ cwd }: Invocation): Promise<Report> {
  const survey = await surveyFor(cwd);
  const { share, remote } = survey.config;
  if (!share) {
    throw new WorkflowError({
      code: "BAD_CONFIG",
      file: CONFIG_FILE,
      message: "This project does not share its sessions' purposes, so nothing was sent.",
      fix: `To opt in, put \`sessions: { share: true }\` in ${CONFIG_FILE}.`,
    });
  }
  const exchange = exchangeClaims(survey);
  const { received, sent, removed } = exchange;
  return {
    json: exchange,
    text: `${remote}: ${plural(received, "claim")} received, ${sent} sent, ${removed} removed.`,
  };
}
