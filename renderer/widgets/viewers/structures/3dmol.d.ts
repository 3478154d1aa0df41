// The package's main file is ten times the size, and slows the build.
declare module "3dmol/build/3Dmol-min.js" {
  const library: typeof import("3dmol");
  export default library;
}
