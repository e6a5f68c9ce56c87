// Package view puts a page into words for a model: what a person would notice, with a ref on all that can be acted
// on. [Render] writes all of it. [View.Summary], [View.Changes] and [View.Read] choose the part that fits a result.
package view

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/page"
	"airlock/guest/internal/redact"
)

// The most text, in bytes, of a control that is written as its name, and of a row that is written as one line.
const (
	maxNameText = 150
	maxRowText  = 1000
)

// View is a whole page as lines, with its dialogs and alerts first.
type View struct {
	lines    []line
	document int
	// isPartial says that a list has rows that the page has not drawn.
	isPartial bool
	// mayGrow says that a list ends in a panel that scrolls, as one does that loads more there.
	mayGrow bool
	// IsLoading says that the page shows a sign of being at work.
	IsLoading bool
	// Controls lists what can be acted on, in the order of the lines.
	Controls []*page.Node
}

type line struct {
	text string
	// list tells the table or list that the line is in, across snapshots. It is zero outside any.
	list uint32
	// item is the row that the line belongs to, where rows repeat.
	item *item
	// header is the number, from 1, of the line that explains this one: its table's head, or its dialog's title.
	header int
	// hasText says that there is more in the line than controls.
	hasText bool
}

// item is one of the count siblings that look alike.
type item struct {
	index, count int
	// least is how many are shown however little room there is.
	least int
	outer *item
}

type renderer struct {
	View
	refs *Refs
	// hoisted holds the dialogs and alerts, which have been written, and labels the texts that their fields will say.
	hoisted, labels map[*page.Node]bool

	buffer  []byte
	current line
	// oneLine counts the rows around that are written as one line, and inControl the controls.
	oneLine, inControl int
	leastRows          int
	// rows counts those of lists so far.
	rows int
	// underHead says that the table around has had its head.
	underHead   bool
	saidMayLoad bool
	// drawing is the picture whose parts are being written.
	drawing *page.Node
}

// Render writes the page. With nil refs, its controls have none.
func Render(p *page.Page, refs *Refs) *View {
	r := &renderer{refs: refs, hoisted: map[*page.Node]bool{}, labels: map[*page.Node]bool{}}
	r.document = p.Main()
	refs.Bind(p)
	var alerts, dialogs []*page.Node
	for root := range p.Roots() {
		r.survey(root, &alerts, &dialogs)
	}
	for _, alert := range alerts {
		r.write("alert: ")
		r.inOneLine(func() { r.element(alert) })
	}
	// The last to open lies on top.
	for _, dialog := range slices.Backward(dialogs) {
		r.dialog(dialog)
	}
	if len(dialogs) > 0 {
		r.say("Behind that, the page:")
		r.current.header = len(r.lines)
	}
	for root := range p.Roots() {
		r.node(root)
	}
	r.endLine()
	return &r.View
}

// survey finds what is written out of its place. dialogs is nil inside one.
func (r *renderer) survey(n *page.Node, alerts, dialogs *[]*page.Node) {
	switch {
	case !n.Shows || n.Tag == "":
		return
	case n.IsField():
		if label := n.Label(); label != nil && label != n {
			r.labels[label] = true
		}
		return
	case dialogs != nil && n.IsDialog():
		*dialogs = append(*dialogs, n)
		r.hoisted[n] = true
		dialogs = nil
	case n.IsAlert() && len(*alerts) < maxAlerts:
		*alerts = append(*alerts, n)
		r.hoisted[n] = true
		return
	}
	for child := n.First; child != nil; child = child.Next {
		r.survey(child, alerts, dialogs)
	}
}

// maxAlerts keeps a list in which every row is marked as an error in its place.
const maxAlerts = 8

func (r *renderer) dialog(n *page.Node) {
	title := "dialog"
	switch {
	case n.IsRoot():
		title = "popup " + strconv.Quote(page.Tidy(n.Document.Title))
	case n.Has("aria-label") || n.Has("aria-labelledby"):
		title += " " + strconv.Quote(n.Name())
	case n.Role == "menu" || n.HasClass("contextmenu"):
		title = "menu"
	}
	r.say(title + ":")
	r.current.header = len(r.lines)
	r.leastRows = menuRows
	r.children(n)
	r.endLine()
	r.current.header, r.leastRows = 0, 0
}

func (r *renderer) node(n *page.Node) {
	switch {
	case n.IsRoot() && n.Document.Nodes == "" && n.Document.ID != r.document:
		r.say("(a frame or popup of " + page.Tidy(n.Document.URL) + ", which is not shown unless it is in apiOrigins)")
	case n.Tag == "br" && n.IsGap():
		r.endLine()
	case !n.Shows:
		if n.IsGap() {
			r.text(" ")
		}
	case n.Tag == "" && (len(r.labels) == 0 || !r.labels[n]):
		r.text(n.Text)
	case n.Tag != "" && (len(r.hoisted) == 0 || !r.hoisted[n]):
		r.element(n)
	}
	if n.IsRoot() && n.Document.Cut {
		r.say("(The page is longer than can be read. Narrow it with its own filters or pages.)")
	}
}

func (r *renderer) element(n *page.Node) {
	isBlock := n.IsBlock() || n.IsFrame()
	if isBlock {
		r.endLine()
		defer r.endLine()
	}
	if n.Is(page.Spoken) {
		r.text(" ")
		defer r.text(" ")
	}
	if n.Is(page.Undrawn | page.Overflows) {
		defer r.endPanel(n, r.rows)
	}
	r.IsLoading = r.IsLoading || n.ShowsLoading()
	switch {
	case len(r.labels) > 0 && r.labels[n], n.Role == "row" && !r.underHead && n.IsWrapper():
		r.controlsIn(n)
	case n.Role == "row" && !hasTable(n) && n.Size <= maxRowText:
		r.row(n)
	case n.Role == "heading":
		r.heading(n)
	case n.Is(page.Picture):
		r.picture(n)
	case n.Acts:
		r.control(n)
	case n.Is(page.Shape) && r.inControl == 0:
		r.shape(n)
	case n.Tag == "pre" && r.oneLine == 0 && !n.HasControl:
		r.preformatted(n)
	case n.Role == "img" || n.Tag == "svg":
		r.icon(n)
	case n.IsTable():
		header, underHead := r.current.header, r.underHead
		r.children(n)
		r.current.header, r.underHead = header, underHead
	default:
		r.children(n)
	}
}

// undrawn is said of a list that the page draws only in part.
const undrawn = "(The page seems to draw only some rows of a list. For the others use its endpoint, its filter, " +
	"or scroll.)"

// mayLoad is said of a list that may grow.
const mayLoad = "(More may load when the list is scrolled to its bottom.)"

// endPanel ends a panel that scrolls. Blank space or a marker at its end tells of missing rows only if it has rows.
func (r *renderer) endPanel(panel *page.Node, rowsBefore int) {
	switch {
	case r.rows == rowsBefore || r.isPartial && !panel.Is(page.Undrawn):
	case panel.Is(page.Undrawn):
		r.say(undrawn)
		r.isPartial = true
	case !r.saidMayLoad && panel.LoadsOnScroll():
		r.say(mayLoad)
		r.mayGrow, r.saidMayLoad = true, true
	default:
		r.mayGrow = true
	}
}

func hasTable(n *page.Node) bool {
	return n.HasStructure && n.Find(func(inner *page.Node) bool {
		return inner.Shows && (inner.Tag == "table" || inner.Tag == "form" && inner.HasField || inner.IsFrame())
	}) != nil
}

func (r *renderer) controlsIn(label *page.Node) {
	for child := label.First; child != nil; child = child.Next {
		if child.Acts {
			r.control(child)
		} else if child.HasControl {
			r.controlsIn(child)
		}
	}
}

func (r *renderer) heading(n *page.Node) {
	level := 2
	if len(n.Tag) == 2 && n.Tag[0] == 'h' && n.Tag[1] >= '1' && n.Tag[1] <= '6' {
		level = int(n.Tag[1] - '0')
	}
	if n.Size == 0 && !n.HasControl {
		return
	}
	r.inOneLine(func() {
		r.write(strings.Repeat("#", level) + " ")
		r.current.hasText = true
		if n.Acts {
			r.control(n)
		} else {
			r.children(n)
		}
	})
}

func (r *renderer) row(n *page.Node) {
	if n.Size == 0 && !n.HasControl {
		return
	}
	isHead := n.IsHead()
	r.inOneLine(func() {
		if n.Acts && !isHead {
			r.write(r.ref(n) + "row" + states(n) + " ")
			r.inControl++
			defer func() { r.inControl-- }()
		} else if isSelected(n) {
			r.write("(selected) ")
		}
		for cell := n.First; cell != nil; cell = cell.Next {
			if cell.Shows && (cell.Tag != "" || cell.Size > 0) && !r.labels[cell] {
				r.write("| ")
				r.node(cell)
				r.text(" ")
			}
		}
	})
	if isHead && r.oneLine == 0 {
		r.current.header, r.underHead = len(r.lines), true
	}
}

func (r *renderer) preformatted(n *page.Node) {
	// A private key spans lines, so it is masked first.
	for text := range strings.Lines(redact.Text(page.Writer{Breaks: true}.Inside(n))) {
		r.text(text)
		r.endLine()
	}
}

func (r *renderer) inOneLine(write func()) {
	r.oneLine++
	write()
	r.oneLine--
	r.endLine()
}

// text adds words of the page's.
func (r *renderer) text(text string) {
	start := len(r.buffer)
	r.buffer = page.AppendText(r.buffer, text)
	added := bytes.TrimSpace(r.buffer[start:])
	if len(added) == 0 {
		return
	}
	r.current.hasText = true
	if around := r.buffer[max(start-1, 0):]; bytes.IndexByte(around, '[') >= 0 {
		r.buffer = append(r.buffer[:max(start-1, 0)], disarm(string(around))...)
	}
}

// disarm keeps a page's words from passing for a ref.
func disarm(text string) string {
	parts := strings.Split(text, "[e")
	for i, part := range parts[1:] {
		if part == "" || part[0] >= '0' && part[0] <= '9' {
			parts[i+1] = " " + part
		}
	}
	return strings.Join(parts, "[e")
}

// write adds words of ours.
func (r *renderer) write(text string) {
	if size := len(r.buffer); size > 0 && r.buffer[size-1] != ' ' {
		r.buffer = append(r.buffer, ' ')
	}
	r.buffer = append(r.buffer, text...)
}

func (r *renderer) say(text string) {
	r.endLine()
	r.write(disarm(text))
	r.current.hasText = true
	r.endLine()
}

func (r *renderer) endLine() {
	if r.oneLine > 0 {
		r.buffer = page.AppendText(r.buffer, " ")
		return
	}
	if len(r.buffer) == 0 {
		return
	}
	r.current.text = redact.Text(string(bytes.TrimRight(r.buffer, " ")))
	r.lines = append(r.lines, r.current)
	r.buffer, r.current.hasText = r.buffer[:0], false
}
