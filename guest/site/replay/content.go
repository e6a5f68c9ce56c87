package replay

import (
	"fmt"
	"strings"
	"unicode"

	"airlock/guest/markdown"
	"airlock/guest/site/infer"
	"airlock/guest/site/prose"
	"airlock/guest/site/redact"
	"airlock/guest/site/tree"
)

// Text returns an answer that is not JSON as redacted text: a page as Markdown, and a binary one
// described. A page longer than size is reduced to its main content.
func (r *Reply) Text(size int) string {
	if r.Binary {
		atLeast := ""
		if r.Cut {
			atLeast = "more than "
		}
		return fmt.Sprintf("(binary: %s, %s%d bytes)", r.MediaType, atLeast, r.Size)
	}
	text := r.Body
	if r.IsHTML() {
		// Main content may leave out a list of results or a notice, so the whole page comes first.
		if text = markdown.Convert([]byte(r.Body), markdown.Options{URL: r.URL}).Text; len(text) > size {
			text = markdown.Convert([]byte(r.Body), markdown.Options{URL: r.URL, Main: true}).Text
		}
	}
	const margin = 4096 // so that a secret across the cut is still recognised
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return -1
		}
		return c
	}, redact.Text(prose.Clip(text, size+margin)))
}

// Complaint is the gist of a failed answer, in one line.
func (r *Reply) Complaint() string {
	const size = 200
	if r.JSON == nil {
		return prose.Line(r.Text(size), size)
	}
	gist := redact.Value(r.JSON)
	if infer.IsGraphQLFailure(gist) {
		gist = gist.At("errors[0].message")
	}
	if gist.Is(tree.String) {
		return prose.Line(gist.Text, size)
	}
	text, _ := gist.Excerpt(size)
	return prose.Line(text, size)
}
