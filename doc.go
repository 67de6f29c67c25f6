// Package porthole is a web browser for language models.
//
// Whatever a [Browser] opens becomes an immutable page of numbered lines. A model reads it through
// a [Window]: the few lines that answer a query, hold a pattern or start at a line, within a budget
// of tokens. Each window carries a reference, such as "turn3view0", that names those very lines in
// later calls and in citations, from any process that shares the store.
//
// Every failure is an [*Error], with a stable code and what to try next.
package porthole
