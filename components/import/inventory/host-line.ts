/** Spaces, a comment, or one piece of a word: in single quotes, in double quotes, after a backslash, or bare. */
const PIECE = /([ \t]+)|(#.*)|'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)"|\\(.)|([^ \t#'"\\]+)/sy;

/**
 * The words of a host's line, as Python's `shlex` splits them. Unlike a shell, that starts a comment at a # inside a
 * word too. Undefined if a quote is left open or the line ends in a backslash.
 */
export function wordsOf(line: string): string[] | undefined {
  const words: string[] = [];
  let inWord = false;
  for (let position = 0; position < line.length; position = PIECE.lastIndex) {
    PIECE.lastIndex = position;
    const found = PIECE.exec(line);
    if (!found) return undefined;
    const [, , , single, double, escaped, bare] = found;
    const piece = single ?? double?.replace(/\\(["\\])/g, "$1") ?? escaped ?? bare;
    if (piece !== undefined) words.push(inWord ? `${words.pop()}${piece}` : piece);
    inWord = piece !== undefined;
  }
  return words;
}
