// The turns of a conversation. A graph's run has the first as its settings, and each later one as a record.
import { checkSettings } from "../../loading/settings.ts";
import type { Campaign } from "../../loading/campaign.ts";
import { isGraphCampaign } from "../../loading/graph-campaign.ts";
import { readJournal } from "../../store/journal/journal-file.ts";
import type { TurnRecord } from "../../store/journal/records.ts";
import { ValueStore } from "../../store/journal/value-store.ts";
import { InputError } from "../../system/input-error.ts";
import { decode } from "../../values/decode.ts";
import { encode } from "../../values/encode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { weigh } from "../../values/patch.ts";

const MAX_TURNS = 2000;
const MAX_TURN_BYTES = 8 * 2 ** 20;

type Values = Record<string, unknown>;

/** What a start does to the conversation. */
export interface TurnRequest {
  /** Whether `args` are a new turn's. If not, they are changes to the latest turn's. */
  send: boolean;
  args: Encoded;
}

export interface Turns {
  /** The settings of each, the first included. */
  settings: unknown[];
  /** The turn that this start adds or changes. */
  changed?: Pick<TurnRecord<Encoded>, "number" | "args">;
}

/** The inputs of the turns after the first. A later record of a turn replaces an earlier. */
export function laterTurns(
  dir: string,
  records: Iterable<{ t: string }> = readJournal(dir, ["turn"]),
): Encoded[] {
  const values = new ValueStore(dir);
  const turns: Encoded[] = [];
  for (const { number, args } of records as Iterable<TurnRecord>) turns[number - 2] = values.get(args);
  return turns;
}

/** Checks the turn that `request` adds or changes, as a first turn's settings are checked. */
export async function planTurns(
  campaign: Campaign,
  first: unknown,
  recorded: Encoded[],
  request: TurnRequest | undefined,
): Promise<Turns> {
  if (!isGraphCampaign(campaign)) {
    if (!request) return { settings: [first] };
    const problem = request.send ? "has no next turn" : "cannot go on with this conversation";
    throw new InputError(
      `"${campaign.name}" is a campaign and not a graph, so it ${problem}. In a campaign, give runGraph a thread.`,
    );
  }
  const given = [first, ...recorded.map((args) => decode(args))] as Values[];
  const asked = decode(request?.args ?? {}) as Values;
  const changes = request !== undefined && (request.send || Object.keys(asked).length > 0);
  if (changes) given.push({ ...(request.send ? {} : given.pop()), ...asked });
  let lasting: Values = {};
  const settings = given.map((own) => {
    const turn = { ...lasting, ...own };
    lasting = Object.fromEntries(Object.entries(turn).filter(([key]) => campaign.lasting.includes(key)));
    return turn;
  });
  if (!changes) return { settings };
  const args = encode(given.at(-1), { label: "input" });
  if (given.length > MAX_TURNS)
    throw new InputError(`A conversation can have ${MAX_TURNS} turns. Start another with flowscope run.`);
  if (weigh(args, MAX_TURN_BYTES) > MAX_TURN_BYTES)
    throw new InputError(
      `A turn's input can have ${MAX_TURN_BYTES / 2 ** 20} MB. Put the data in a file, and send its path.`,
    );
  const checked = campaign.requiresOnce ? Object.assign({}, ...settings) : settings.at(-1);
  await checkSettings(campaign, checked as Values);
  return { settings, changed: { number: given.length, args } };
}
