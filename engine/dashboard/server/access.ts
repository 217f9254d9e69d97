// Who may ask the server anything, and who may decide.
import { randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { sha256 } from "../../../core/digest.ts";

/** With any port, since SSH may forward another. It is the name that a rebound DNS entry cannot have. */
const LOOPBACK = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/;
const TICKET_MS = 120_000;

/** False for whatever another site's page can make a browser send. */
export function isOwnRequest({ method, url, headers }: IncomingMessage): boolean {
  const { host = "", origin, "sec-fetch-site": site = "none" } = headers;
  if (!LOOPBACK.test(host)) return false;
  if (origin !== undefined || method !== "GET") return origin === `http://${host}`;
  // A link from elsewhere may lead to the page, which holds no data.
  return url === "/" || site === "none" || site === "same-origin";
}

const random = () => randomBytes(24).toString("base64url");

/** The secret lives in this process and in the person's browser, and in no file, argument or variable. */
export class Keys {
  readonly secret = random();
  private readonly tickets = new Map<string, number>();

  /** Any process can read a browser's command line, so what goes there works once, and briefly. */
  issueTicket(): string {
    const ticket = random();
    this.tickets.set(sha256(ticket), Date.now() + TICKET_MS);
    return ticket;
  }

  /** The secret, for itself or for a ticket. */
  redeem(key: string): string | undefined {
    const until = this.tickets.get(sha256(key)) ?? 0;
    this.tickets.delete(sha256(key));
    return Date.now() < until || this.isSecret(key) ? this.secret : undefined;
  }

  isSecret(key: string): boolean {
    return timingSafeEqual(Buffer.from(sha256(key)), Buffer.from(sha256(this.secret)));
  }
}
