package weburl

import (
	"strings"

	"airlock/shared/fault"
)

// The URL library takes time and memory by the square of these sizes: 40 KB of "a@" costs it 3 GB.
// Queries and fragments cost it no more than their length.
const (
	maxAuthorityBytes = 1 << 10
	maxSlashes        = 256
	maxPathBytes      = 32 << 10
)

func checkSize(raw string) error {
	head := raw
	if end := strings.IndexAny(raw, "?#"); end >= 0 {
		head = raw[:end]
	}
	if len(head) <= maxPathBytes && countSlashes(head) <= maxSlashes && len(authorityOf(head)) <= maxAuthorityBytes {
		return nil
	}
	return fault.New(fault.InvalidURL, "url-too-long",
		"%s has a host of over %d bytes, or a path of over %d slashes or %d bytes",
		quote(raw), maxAuthorityBytes, maxSlashes, maxPathBytes).Fix("Use a shorter URL.")
}

func countSlashes(text string) int { return strings.Count(text, "/") + strings.Count(text, `\`) }

// authorityOf returns at least the part that a parser may take for the credentials and the host.
func authorityOf(ref string) string {
	scheme, rest, hasScheme := strings.Cut(ref, ":")
	hasScheme = hasScheme && countSlashes(scheme) == 0
	if !hasScheme {
		rest = ref
	}
	afterSlashes := strings.TrimLeftFunc(rest, func(r rune) bool { return r <= ' ' || r == '/' || r == '\\' })
	if !hasScheme && countSlashes(rest[:len(rest)-len(afterSlashes)]) < 2 {
		return ""
	}
	authority, _, _ := strings.Cut(afterSlashes, "/")
	return authority
}
