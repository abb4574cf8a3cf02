/** The list of what an import has changed or dropped. */

export interface Note {
  /** A variable, a part of one, or some hosts. */
  name: string;
  action: "changed" | "dropped";
  /** Whole sentences. They may have the names of hosts, files and labels, but never a variable's other values. */
  reason: string;
}

const WIDTH = 110;

/** Text from the inventory must neither end a comment's line nor steer a terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{C}\u2028\u2029]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

export class Notes {
  private readonly all = new Map<string, Note>();

  changed(name: string, reason: string): void {
    this.add({ name, action: "changed", reason });
  }

  dropped(name: string, reason: string): void {
    this.add({ name, action: "dropped", reason });
  }

  /** Many hosts may give the same note, which is listed once. */
  private add({ name, action, reason }: Note): void {
    const note = { name: printable(name), action, reason: printable(reason) };
    this.all.set(JSON.stringify(note), note);
  }

  /** What was changed and then dropped counts as dropped. */
  list(): Note[] {
    const notes = [...this.all.values()];
    const dropped = notes.filter(({ action }) => action === "dropped");
    const gone = new Set(dropped.map(({ name }) => name));
    return [...notes.filter(({ action, name }) => action === "changed" && !gone.has(name)), ...dropped];
  }
}

function wrapped(text: string, indent: string): string[] {
  // A command stays on one line, so that it can be copied.
  const [sentences = "", ...command] = text.split(/(?<=, run:) /);
  const lines: string[] = [];
  for (const word of sentences.split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < WIDTH) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(indent + word);
  }
  return [...lines, ...command.map((line) => indent + line)];
}

/** The notes for a reader. Names with the same reason stand together, above it. */
export function noteLines(notes: Note[]): string[] {
  return Object.entries({ changed: "Changed:", dropped: "Dropped:" }).flatMap(([action, heading]) => {
    const namesByReason = new Map<string, string[]>();
    for (const { name, reason } of notes.filter((note) => note.action === action)) {
      namesByReason.set(reason, [...(namesByReason.get(reason) ?? []), name]);
    }
    const lines = [...namesByReason].flatMap(([reason, names]) => [
      ...wrapped(names.join(", "), "  "),
      ...wrapped(reason, "      "),
    ]);
    return lines.length ? ["", heading, ...lines] : [];
  });
}
