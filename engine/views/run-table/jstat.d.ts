// The package has no types. These are the parts that Flowscope uses.
declare module "jstat" {
  const jStat: {
    mean(values: number[]): number;
    /** With `sample`, it divides by n - 1. */
    variance(values: number[], sample: boolean): number;
    studentt: { inv(probability: number, degreesOfFreedom: number): number };
  };
  export default jStat;
}
