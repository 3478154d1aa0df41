// What a driver needs of the running engine, for one that is not built with it, such as the tests' own.
export { EditRefused } from "./driver.ts";
export { startCycle } from "./start-cycle.ts";
