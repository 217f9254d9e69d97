export const SHARED_SKILL_FILE = ".agents/skills/aidlc/SKILL.md";
export const KIRO_SKILL_FILE = ".kiro/skills/aidlc/SKILL.md";
