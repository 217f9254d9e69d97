// What a file in a space's memory/ is, told from its name alone. Hooks load this, so it imports nothing.

/** Editors add `.txt` to a name unasked, and other tools' rule files keep their endings when they are copied. */
export const RULE_FILE = /\.(?:md|mdc|mdx|markdown|txt|rst|adoc)$/i;

/** For a path within memory/: a stage's templates, a page for people, a picture, or what an editor or a merge left. */
export const HOLDS_NO_RULES =
  /^templates(?:\/|$)|(?:^|\/)(?:readme(?:\.[\w-]+)*|licen[cs]e(?:\.\w+)?|codeowners|thumbs\.db|desktop\.ini)$|\.(?:png|jpe?g|gif|svg|webp|bak|orig|rej|tmp)$|[~#]$/i;
