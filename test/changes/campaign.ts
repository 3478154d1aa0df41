// The program in the working folder's input file, as a campaign for the command line.
import { Lab } from "./lab.ts";
import { campaignOf } from "./run-statements.ts";

export default campaignOf(new Lab(process.cwd(), () => process.kill(process.pid, "SIGINT")));
