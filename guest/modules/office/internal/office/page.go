package office

import (
	"bytes"
	"fmt"
	"html"
	"strconv"
	"strings"

	"airlock/guest/internal/markdown"
)

// page is HTML that is being written for package markdown, from one part at a time.
type page struct {
	*document
	part *part
	html bytes.Buffer
	// lists are those that are open, each with an open item.
	lists []list
	// inCode says that a <pre> is open.
	inCode bool
}

type list struct {
	level int
	tag   string
}

func (d *document) newPage(p *part) *page { return &page{document: d, part: p} }

// escaped returns text as HTML that keeps its line breaks.
func escaped(text string) string { return strings.ReplaceAll(html.EscapeString(text), "\n", "<br>") }

func element(tag, content string) string { return "<" + tag + ">" + content + "</" + tag + ">" }

// linked makes content a link, if the target leads somewhere.
func (p *page) linked(target, content string) string {
	if address := p.address(target); address != "" && content != "" {
		return `<a href="` + html.EscapeString(address) + `">` + content + "</a>"
	}
	return content
}

// block writes a paragraph, a heading or a table, outside any list.
func (p *page) block(markup string) {
	p.closeDownTo(-1)
	p.html.WriteString(markup)
}

// code writes a line of code, in one block with its neighbours.
func (p *page) code(line string) {
	if !p.inCode {
		p.block("<pre>")
	}
	p.inCode = true
	p.html.WriteString(line + "\n")
}

// item writes an item of a list, with a bullet if number is zero.
func (p *page) item(level, number int, content string) {
	tag, value := "ul", ""
	if number > 0 {
		tag, value = "ol", ` value="`+strconv.Itoa(number)+`"`
	}
	p.closeDownTo(level)
	if last := len(p.lists) - 1; last >= 0 && p.lists[last].level == level && p.lists[last].tag != tag {
		p.closeDownTo(level - 1)
	}
	if last := len(p.lists) - 1; last >= 0 && p.lists[last].level == level {
		p.html.WriteString("</li>")
	} else {
		p.lists = append(p.lists, list{level, tag})
		p.html.WriteString("<" + tag + ">")
	}
	p.html.WriteString("<li" + value + ">" + content)
}

// closeDownTo ends a block of code, and the lists that are deeper than level.
func (p *page) closeDownTo(level int) {
	if p.inCode {
		p.html.WriteString("</pre>")
		p.inCode = false
	}
	for last := len(p.lists) - 1; last >= 0 && p.lists[last].level > level; last-- {
		p.html.WriteString("</li></" + p.lists[last].tag + ">")
		p.lists = p.lists[:last]
	}
}

// capture returns the HTML that write writes, and leaves the page as it was.
func (p *page) capture(write func()) string {
	lists, inCode, start := p.lists, p.inCode, p.html.Len()
	p.lists, p.inCode = nil, false
	write()
	p.closeDownTo(-1)
	markup := string(p.html.Bytes()[start:])
	p.html.Truncate(start)
	p.lists, p.inCode = lists, inCode
	return markup
}

// tableCell is a cell's HTML, and the number of columns that it spans.
type tableCell struct {
	content string
	span    int
	// continued says that it is a lower part of the cell above, and has no content of its own.
	continued bool
	// rowsBelow counts those lower parts.
	rowsBelow int
}

func (p *page) table(rows [][]tableCell) {
	countRowSpans(rows)
	p.block("<table>")
	tag := "th"
	for _, row := range rows {
		p.html.WriteString("<tr>")
		for _, cell := range row {
			if cell.continued {
				continue
			}
			spans := ""
			if cell.span > 1 || cell.rowsBelow > 0 {
				spans = fmt.Sprintf(" colspan=%d rowspan=%d", max(cell.span, 1), 1+cell.rowsBelow)
			}
			p.html.WriteString("<" + tag + spans + ">" + cell.content + "</" + tag + ">")
		}
		p.html.WriteString("</tr>")
		tag = "td"
	}
	p.html.WriteString("</table>")
}

// countRowSpans sets rowsBelow. A cell that continues nothing of its own width becomes an ordinary one.
func countRowSpans(rows [][]tableCell) {
	// These give, by column, the top of the cell that starts there in the last row and in this one.
	above, starts := map[int]*tableCell{}, map[int]*tableCell{}
	for _, row := range rows {
		column := 0
		for i := range row {
			cell, top := &row[i], above[column]
			cell.continued = cell.continued && top != nil && top.span == cell.span
			starts[column] = cell
			if cell.continued {
				top.rowsBelow++
				starts[column] = top
			}
			column += max(cell.span, 1)
		}
		above, starts = starts, above
		clear(starts)
	}
}

// maxHTMLBytes is where a text document stops, so that its conversion fits the module's memory.
const maxHTMLBytes = 16 << 20

func (p *page) markdown() string {
	p.closeDownTo(-1)
	return strings.TrimSpace(markdown.Convert(p.html.Bytes(), markdown.Options{URL: p.in.URL}).Text)
}

// look is the formatting of a run of text.
type look struct{ bold, italic, struck, raised, code bool }

// runs joins the runs of a paragraph. Editors split text into many, so neighbours that look alike become one.
type runs struct {
	done, open strings.Builder
	look       look
}

func (r *runs) add(l look, markup string) {
	if l != r.look && markup != "" {
		r.flush()
		r.look = l
	}
	r.open.WriteString(markup)
}

// gapBeforeFormula keeps a formula from joining the one before it.
func (r *runs) gapBeforeFormula() {
	if r != nil && r.look.code {
		r.add(look{}, " ")
	}
}

func (r *runs) flush() {
	markup := r.open.String()
	r.open.Reset()
	tags := []string{"code", "sup", "s", "i", "b"}
	for i, on := range []bool{r.look.code, r.look.raised, r.look.struck, r.look.italic, r.look.bold} {
		if on && markup != "" {
			markup = element(tags[i], markup)
		}
	}
	r.done.WriteString(markup)
}

func (r *runs) String() string {
	r.flush()
	return r.done.String()
}
