package office

import (
	"strconv"
	"strings"

	"airlock/guest/internal/mdtext"
)

// story is a text document while it is written, from any format: its paragraphs, then what they cite, and then its
// headers and footers.
type story struct {
	*page
	// cited writes each footnote, endnote or comment that the text has referred to, in order, by kind.
	cited map[string][]func()
	// margins are the headers and footers that have been written.
	margins map[string]bool
}

func (d *document) newStory(p *part) *story {
	return &story{page: d.newPage(p), cited: map[string][]func(){}, margins: map[string]bool{}}
}

// write writes a paragraph, which has a marker if it is listed.
func (t *story) write(s style, m marker, listed bool, content string) {
	switch {
	case s.code && !listed:
		t.code(content)
	case strings.TrimSpace(content) == "":
	case s.heading > 0 && !t.inCell:
		t.block(element("h"+strconv.Itoa(min(s.heading, 6)), m.before(content)))
	case listed:
		t.listItem(m, content)
	case s.quote:
		t.block(element("blockquote", content))
	default:
		t.block(element("p", content))
	}
}

func (t *story) noteChanges() {
	t.note("The document has tracked changes. This is its text with all of them accepted.")
}

func (t *story) noteHidden() { t.note("Text that is marked as hidden is left out.") }

// cite returns the mark of a "footnote", an "endnote" or a "comment".
func (t *story) cite(kind string, write func()) string {
	t.cited[kind] = append(t.cited[kind], write)
	return " (" + kind + " " + strconv.Itoa(len(t.cited[kind])) + ")"
}

// byline is the HTML that starts a comment.
func byline(author string) string {
	if author == "" {
		return ""
	}
	return escaped(author + ": ")
}

func (t *story) writeCited() {
	for _, title := range []string{"Footnotes", "Endnotes", "Comments"} {
		kind := strings.ToLower(strings.TrimSuffix(title, "s"))
		for i := 0; i < len(t.cited[kind]); i++ { // one may cite another
			if i == 0 {
				t.block(element("h2", title))
			}
			t.item(0, i+1, t.capture(t.cited[kind][i]))
		}
	}
}

// margin writes a header or footer, unless the same has been written.
func (t *story) margin(write func()) {
	content := t.capture(write)
	if content == "" || t.margins[content] {
		return
	}
	if len(t.margins) == 0 {
		t.block(element("h2", "Headers and footers"))
	}
	t.margins[content] = true
	t.block(content)
}

func (t *story) finish() {
	text := t.markdown()
	t.out.Text = mdtext.Head(text, t.in.MaxBytes)
	if t.isFull() || len(t.out.Text) < len(text) {
		t.noteCut("The document is over the limit of length, so its text stops after %d bytes.", len(t.out.Text))
	} else if text == "" {
		t.note("The document has no text.")
	}
}
