/** The lines that follow a marker and belong to it. Each of Ansible's output formats ends them in its own way. */
import type { Collector } from "./ansible-run";
import { isProse } from "./markers";

type Shape = "json" | "yaml" | "wrapped" | "paragraph" | "block" | "summary";

const MOST_PARAGRAPH_LINES = 60;
const JOURNAL_LINE = /^[A-Z]\w\w [ \d]\d \d\d:/;

export class Body {
  /** How many lines it has taken. */
  lines = 0;
  private openBraces = 1;
  private isIndented = false;
  private isClosed = false;

  private constructor(
    public into: Collector | undefined,
    readonly shape: Shape,
  ) {}

  /** The body that this line opens, if any. `usual` is its shape unless the line's end tells another. */
  static after(line: string, into: Collector | undefined, usual?: Shape): Body | undefined {
    const end = line.trimEnd().slice(-20);
    if (end.endsWith("{")) return new Body(into, "json");
    if (/(=>|>>|changed=\w+)$/.test(end)) return new Body(into, "yaml");
    return usual && !(usual === "wrapped" && end.endsWith("}")) ? new Body(into, usual) : undefined;
  }

  takes(line: string): boolean {
    const text = line.trim();
    if (this.isClosed || text.startsWith("```") || text.startsWith("$ ") || !this.goesOn(line, text)) return false;
    if (!this.lines++) this.isIndented = /^\s/.test(line);
    return true;
  }

  private goesOn(line: string, text: string): boolean {
    if (this.shape === "yaml") return !text || /^[\s`{]|^[a-z_]+:/.test(line);
    if (this.shape === "block") return !isProse(line);
    if (this.shape === "json") {
      // A paste may cut the result short. Some print the rest of a JSON string on lines of its own.
      this.openBraces += Number(text.endsWith("{")) - Number(text.startsWith("}"));
      this.isClosed = !this.openBraces;
      return !isProse(line);
    }
    if (!text || this.lines >= MOST_PARAGRAPH_LINES) return false;
    if (this.shape === "wrapped") {
      this.isClosed = text.endsWith("}");
      return !isProse(line);
    }
    if (this.shape !== "summary" || this.lines < 3) return true;
    // What follows the message may be the output of the script that called Ansible, so it is not shown as the message.
    if (this.into && this.isIndented && /^\S/.test(line)) this.into = { findings: this.into.findings };
    return !JOURNAL_LINE.test(line) && !isProse(line);
  }
}
