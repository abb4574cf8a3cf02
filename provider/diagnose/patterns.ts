/** What the diagnosis's patterns have in common. */

/** One pattern that matches wherever any of these does, so that a long one can be written on several lines. */
export function anyOf(patterns: RegExp[], flags = ""): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), flags);
}

/** How programs say, in lower case, that something has not answered, or is busy or still starting. */
export const NO_ANSWER = anyOf([
  /connection (was )?(refused|reset|closed|aborted|terminated)|was refused|no route to host|unreachable|broken pipe/,
  /timed out|(?<![\w-])timeout(?![\w=]| \d)|deadline ?exceeded|temporar(y|ily) (fail|unavail)|try again later|\beof\b/,
  /(service|server is) ?unavailable|bad gateway|unable to handle the request|too many requests|leader changed/,
  /object has been modified|being terminated|retry after|no endpoints available|unable to connect to the server/,
  /not yet ready|caches not synchronized|transport is closing|ready tiller pod|job for \S+ canceled/,
  /internal error occurred|code = unavailable|connection lost|rate limiter|error from server \(conflict\)/,
]);
