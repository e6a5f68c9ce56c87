package office

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"slices"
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
	// inCell says that a table's cell is being written, which can hold neither a heading nor a list.
	inCell bool
	// inGrid says that the cell has others beside it, so that it cannot hold a table either.
	inGrid bool
	// full says that the page has met maxHTMLBytes, so that it lacks what came after.
	full bool
}

type list struct {
	level int
	tag   string
}

func (d *document) newPage(p *part) *page { return &page{document: d, part: p} }

// escaped returns text as HTML that keeps its line breaks.
func escaped(text string) string { return strings.ReplaceAll(html.EscapeString(text), "\n", "<br>") }

func element(tag, content string) string { return "<" + tag + ">" + content + "</" + tag + ">" }

// block writes a paragraph, a heading or a table, outside any list.
func (p *page) block(markup string) {
	p.closeDownTo(-1)
	if !p.isFull() {
		p.html.WriteString(markup)
	}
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
	if p.isFull() {
		return
	}
	if p.inCell {
		p.block(element("p", itemLabel(number)+content))
		return
	}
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

func itemLabel(number int) string {
	if number > 0 {
		return strconv.Itoa(number) + ". "
	}
	return "• "
}

// listItem writes an item under its own label.
func (p *page) listItem(m marker, content string) {
	switch digits := strconv.Itoa(m.number); {
	case m.number > 0 && (m.label == digits+"." || m.label == digits+")"):
		p.item(m.level, m.number, content)
	case m.label != "" && p.inCell:
		p.block(element("p", m.before(content)))
	default:
		p.item(m.level, 0, m.before(content))
	}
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

// cell is capture for a cell, in a row of so many.
func (p *page) cell(rowLength int, write func()) string {
	inCell, inGrid := p.inCell, p.inGrid
	p.inCell, p.inGrid = true, inGrid || rowLength > 1
	content := p.capture(write)
	p.inCell, p.inGrid = inCell, inGrid
	return content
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
	if p.inGrid {
		p.innerTable(rows)
		return
	}
	countRowSpans(rows)
	wasFull := p.full
	p.full = false // so that the rows which were read before the limit are written
	defer func() { p.full = p.full || wasFull }()
	p.block("<table>")
	tag := "th"
	for _, row := range rows {
		if p.isFull() {
			break
		}
		p.html.WriteString("<tr>")
		for _, cell := range row {
			if cell.continued || p.isFull() {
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

// innerTable writes each row as a line of the cell that holds the table.
func (p *page) innerTable(rows [][]tableCell) {
	unblocked := strings.NewReplacer("</p><p>", " ", "<p>", "", "</p>", "")
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = unblocked.Replace(cell.content)
		}
		p.block(element("p", strings.Join(cells, " | ")))
	}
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

func (p *page) isFull() bool {
	p.full = p.full || p.html.Len() >= maxHTMLBytes
	return p.full
}

// picture writes a picture's description, or counts it as left out.
func (p *page) picture(description string) {
	description = strings.TrimSpace(description)
	if description == "" {
		p.omitted["pictures without a description"]++
		return
	}
	p.block(element("p", escaped("Picture: "+description)))
}

// chartTable writes the values of a chart. titles are its own and those of its axes.
func (p *page) chartTable(titles []string, rows [][]tableCell) {
	if len(rows) < 2 {
		p.omitted["charts without saved values"]++
		return
	}
	caption := "Chart: " + cmp.Or(titles[0], "(no title)")
	if axes := slices.DeleteFunc(titles[1:], func(title string) bool { return title == "" }); len(axes) > 0 {
		caption += " (axes: " + strings.Join(axes, "; ") + ")"
	}
	p.block(element("p", escaped(caption)))
	p.table(rows)
}

func (p *page) markdown() string {
	p.closeDownTo(-1)
	return strings.TrimSpace(markdown.Convert(p.html.Bytes(), markdown.Options{URL: p.in.URL}).Text)
}
