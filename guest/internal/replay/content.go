package replay

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/htmlindex"

	"airlock/guest/internal/charset"
	"airlock/guest/internal/extract"
	"airlock/guest/internal/infer"
	"airlock/guest/internal/markdown"
	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/tree"
	"airlock/shared/fault"
)

// Text returns all of an answer that is not JSON as redacted text: a page as Markdown, and a binary one described.
func (r *Reply) Text() string { return clean(r.text(false)) }

// Gist is as much of Text as fits in size bytes. Of a longer page it is the main content.
func (r *Reply) Gist(size int) (text string, whole bool) {
	const margin = 4096 // so that a secret across the cut is still recognised
	// Main content may leave out a list of results or a notice, so the whole page comes first.
	text = r.text(false)
	whole = len(text) <= size
	if !whole && r.IsHTML() {
		text = r.text(true)
	}
	return prose.Clip(clean(prose.Clip(text, size+margin)), size), whole
}

// ContentStart is the offset in text, which is from Text, at which a page's main content starts. It is in bytes.
func (r *Reply) ContentStart(text string) int {
	if !r.IsHTML() {
		return 0
	}
	// The title comes first in both. A line that the page has twice could be in a menu too.
	_, main, _ := strings.Cut(clean(prose.Clip(r.text(true), 2000)), "\n")
	const menuSize, enough = 1000, 200
	start := 0
	for line := range strings.Lines(main) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		at := strings.Index(text[start:], "\n"+line[:min(len(line), enough)]) + 1
		if start == 0 || at > menuSize {
			start += at
		}
		// Menus may also stand between the page's heading and the rest.
		if !strings.HasPrefix(line, "#") {
			break
		}
	}
	return start
}

func (r *Reply) text(main bool) string {
	switch {
	case r.Binary && r.Cut:
		return fmt.Sprintf("(binary: %s, more than %d bytes)", r.MediaType, r.Size)
	case r.Binary:
		return fmt.Sprintf("(binary: %s, %d bytes)", r.MediaType, r.Size)
	case r.IsHTML():
		return r.markdown(main)
	}
	return r.withoutSecretColumns()
}

// markdown converts the page as the page model has it, with its secrets masked. The converter's own rule for the main
// content is made for articles, and may take an app's menu for one.
func (r *Reply) markdown(main bool) string {
	source := []byte(r.Body)
	parsed, err := r.Page()
	if err == nil {
		source = parsed.HTML(func(n *page.Node) bool { return main && extract.IsSurrounding(n) })
	}
	// A page that is too large for the model has not been masked, so its fields' values are left out.
	return markdown.Convert(source, markdown.Options{URL: r.URL, Main: main, Fields: err == nil}).Text
}

func clean(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return -1
		}
		return c
	}, redact.Text(text))
}

// declaredCharset names the charset that the answer declares, or is empty.
func (r *Reply) declaredCharset() string {
	_, label, _ := strings.Cut(strings.ToLower(r.Headers["content-type"]), "charset=")
	label, _, _ = strings.Cut(label, ";")
	head := prose.Clip(r.Body, 4096)
	if label == "" && (!r.IsHTML() || !prose.Mentions(head, "charset")) {
		return ""
	}
	enc, _ := charset.Determine([]byte(head), charset.Declared{Header: strings.Trim(label, `"' `), HTML: r.IsHTML()})
	name, _ := htmlindex.Name(enc) // it came from that index
	return name
}

// CheckCharset returns an error if the text is garbled for want of a charset. Nothing is guessed.
func (r *Reply) CheckCharset() error {
	isGarbled := r.Converted == nil && strings.Contains(r.Body, "\ufffd")
	if name := strings.ToLower(r.FileName); r.Binary &&
		(strings.HasSuffix(name, ".csv") || strings.HasSuffix(name, ".txt")) {
		isGarbled = true
	}
	if !isGarbled || r.charset != "" || r.declaredCharset() != "" {
		return nil
	}
	return invalid("undeclared-charset", "the answer is not UTF-8, and declares no charset").
		Fix("Call again with charset, such as gb18030, big5, shift_jis or windows-1252.")
}

// CharsetNote is CheckCharset as a remark, for text that is still of use. It is empty if all is well.
func (r *Reply) CharsetNote() string {
	if problem := fault.From(r.CheckCharset()); problem != nil {
		return "Some text is garbled: " + problem.Message + ". " + problem.Hint
	}
	if r.Converted == nil && strings.Count(r.Body, "\ufffd") > 2 {
		return "Some text is garbled: the answer is not in the charset that it is said to be in."
	}
	return ""
}

// Complaint is the gist of a failed answer, in one line.
func (r *Reply) Complaint() string {
	const size = 200
	if r.JSON == nil {
		text, _ := r.Gist(size)
		return prose.Line(text, size)
	}
	gist := r.JSON
	if infer.IsGraphQLFailure(gist) {
		gist = cmp.Or(gist.At("errors[0].message"), gist.At("errors[0]"))
	}
	if gist.Is(tree.String) {
		return prose.Line(gist.Text, size)
	}
	text, _ := gist.Excerpt(size)
	return prose.Line(text, size)
}
