/** How curl is called. It honours the host's proxy variables and CAs, and Node's own client does neither. */

/** curl's own retries, which a .curlrc may turn on, would join the answers to several requests. */
export const CURL_FLAGS = ["--fail", "--silent", "--show-error", "--location", "--globoff", "--retry", "0"];

/** Options for `--config -`, which keeps them out of process lists. One that is undefined is left out. */
export function curlConfig(options: Record<string, string | undefined>): string {
  const escaped = (text: string): string =>
    text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r");
  return Object.entries(options)
    .map(([name, value]) => (value === undefined ? "" : `${name} = "${escaped(value)}"\n`))
    .join("");
}

/** All of a URL that messages show. Its login, path and query may each hold a token. */
export function originOf(url: string): string {
  if (!URL.canParse(url)) return "an address that is no valid URL";
  const { protocol, host } = new URL(url);
  return `${protocol}//${host}`;
}
