package office

import (
	"bytes"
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

// apart returns the HTML that write writes, and leaves the page as it was.
func (p *page) apart(write func()) string {
	lists, inCode, start := p.lists, p.inCode, p.html.Len()
	p.lists, p.inCode = nil, false
	write()
	p.closeDownTo(-1)
	markup := string(p.html.Bytes()[start:])
	p.html.Truncate(start)
	p.lists, p.inCode = lists, inCode
	return markup
}

// tableCell is a cell's HTML. One that is merged with the cell above repeats it, so that each row stands alone.
type tableCell struct {
	content   string
	span      int
	continued bool
}

func (p *page) table(rows [][]tableCell) {
	p.block("<table>")
	above := map[int]string{}
	for i, row := range rows {
		tag, column := "td", 0
		if i == 0 {
			tag = "th"
		}
		p.html.WriteString("<tr>")
		for _, cell := range row {
			if cell.continued {
				cell.content = above[column]
			}
			above[column] = cell.content
			span := max(cell.span, 1)
			p.html.WriteString("<" + tag + ` colspan="` + strconv.Itoa(span) + `">` + cell.content + "</" + tag + ">")
			column += span
		}
		p.html.WriteString("</tr>")
	}
	p.html.WriteString("</table>")
}

// maxHTMLBytes is where a text document stops, so that its conversion fits the module's memory.
const maxHTMLBytes = 16 << 20

func (p *page) markdown() string {
	p.closeDownTo(-1)
	return strings.TrimSpace(markdown.Convert(p.html.Bytes(), markdown.Options{URL: p.in.URL}).Text)
}

// look is how a run of text is set.
type look struct{ bold, italic, struck, raised, code bool }

// runs joins the runs of a paragraph. Editors split them at every change of mind, so like neighbours become one.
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
