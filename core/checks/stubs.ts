/**
 * Whether a package.json fills the build folders with stubs that lead to the source, as preconstruct and unbuild can.
 * Tests then need no build, and a real one would replace the stubs that they run on.
 */
export const makesStubs = (manifest = ""): boolean => /"[^"\n]*(?:\bpreconstruct dev|build --stub)\b/.test(manifest);
