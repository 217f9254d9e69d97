// Made-up credentials. They are put together here, so that no scanner takes this file for a leak.
const mixed = (length) => "a1B2c3D4e5F6g7H8".repeat(30).slice(0, length);
const join = (...pieces) => pieces.join("");
const edge = (word) => join("-----", word, " RSA PRIVATE", " KEY-----");

export const TOKEN = join("gh", "p_", mixed(36));
export const OTHER_TOKEN = join("gh", "p_", mixed(37).slice(1));
export const PRIVATE_KEY = [edge("BEGIN"), join("MI", mixed(62)), mixed(64), edge("END")].join("\n");

/** By the name of the library's rule. */
export const CREDENTIALS = {
  aws: join("AK", "IA", "Q2W3E4R5T6Y7U8I9"),
  privatekey: PRIVATE_KEY,
  npm: join("np", "m_", mixed(36)),
  basicauth: join("https://deploy", ":", mixed(12), "@shop.io"),
  slack: join("xo", "xb-", "1234-5678-", mixed(24)),
  sendgrid: join("S", "G.", mixed(22), ".", mixed(43)),
  shopify: join("shp", "at_", mixed(32)),
  github: TOKEN,
  gitlab: join("gl", "pat-", mixed(20)),
  grafana: join("gl", "c_", mixed(40)),
  openai: join("s", "k-", mixed(20), "T3Blb", "kFJ", mixed(20)),
  anthropic: join("s", "k-ant-", "api03-", mixed(93), "AA"),
  groq: join("gs", "k_", mixed(52)),
  huggingface: join("h", "f_", "aB".repeat(17)),
  linear: join("lin", "_api_", mixed(40)),
  notion: join("nt", "n_", "12345678901", mixed(35)),
  "1password": join("op", "s_", btoa(JSON.stringify({ key: mixed(90) }))),
  "database-connection-string": join("postgres://app", ":", mixed(12), "@db/shop"),
  "hashicorp-vault": join("hv", "s.", mixed(95)),
  vercel: join("vc", "p_", mixed(24)),
  databricks: join("da", "pi", "0a1b".repeat(8)),
  docker: join("dckr", "_pat_", mixed(27)),
  figma: join("fig", "d_", mixed(40)),
};
