// Package tablekit makes tables whose truth is known, to be printed to PDF and read back. Start with [Random], print
// [HTML] or [OpenDocument], and give what was read to [Judge].
package tablekit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Cell is a cell. One that another's span covers has no spans.
type Cell struct {
	Text          string
	Columns, Rows int
	Bold          bool
}

// Column says how a column is set. Width is in ems.
type Column struct {
	Align string
	Width float64
	// Currency is set at the cell's left, apart from the amount.
	Currency string
	value    func() string
}

// Table is a table and its dress.
type Table struct {
	Seed    uint64
	Columns []Column
	// Rows starts with the Header rows.
	Rows   [][]Cell
	Header int
	// Rules is one of grid, boxes, rows, three, columns, stripes and none.
	Rules, Font, VerticalAlign string
	// Size and the paddings are in points.
	Size, PadX, PadY float64
	// Wide fills the page's width, and RepeatsHeader does so on each page.
	Wide, RepeatsHeader bool
}

// textWidth is the room between a page's margins, in points.
const textWidth = 510

var (
	nouns = strings.Fields("harbour anchor cargo vessel timber copper salt grain wool engine cable fuel freight " +
		"pilot crane ledger permit survey wages rent tax repairs storage insurance interest equipment services")
	fillers = strings.Fields("of the and for in with from under new other annual net total late shared North Hull Oslo")
	titles  = strings.Fields("Amount Share Count Price Weight Rate Total Change Value Region Status Owner Cost Code")
)

type dice struct {
	*rand.Rand
	// script is how a table writes its phrases: as sentences, in upper, lower or title case, or in Chinese.
	script string
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func (d dice) phrase(least, most int) string {
	words := make([]string, least+d.IntN(most-least+1))
	for i := range words {
		words[i] = pick(d, nouns...)
		if i > 0 && i < len(words)-1 && d.chance(40) {
			words[i] = pick(d, fillers...)
		}
	}
	text := strings.Join(words, " ")
	switch d.script {
	case "upper":
		return strings.ToUpper(text)
	case "lower":
		return text
	case "title":
		for i, word := range words {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
		return strings.Join(words, " ")
	case "chinese":
		for i := range words {
			words[i] = pick(d, "港口", "货物", "船舶", "木材", "燃料", "运费", "工资", "保险", "利息", "设备", "年度")
		}
		return strings.Join(words, "")
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func (d dice) amount() string {
	return pick(d, fmt.Sprint(d.IntN(1000)), fmt.Sprintf("%d,%03d", 1+d.IntN(400), d.IntN(1000)))
}

func (d dice) column() Column {
	figures := func(value func() string) Column {
		return Column{Align: pick(d, "right", "right", "center", "left"), Width: 6, value: value}
	}
	words := func(width float64, value func() string) Column {
		return Column{Align: pick(d, "left", "left", "left", "center"), Width: width, value: value}
	}
	signed := func() string { return fmt.Sprintf(pick(d, "%s", "%s", "%s", "(%s)", "-%s"), d.amount()) }
	return pick(d,
		figures(d.amount), figures(signed),
		figures(func() string { return fmt.Sprintf("%.2f", 300*d.Float64()) }),
		figures(func() string { return fmt.Sprintf("%.1f%%", 100*d.Float64()) }),
		Column{Align: "right", Width: 7, Currency: pick(d, "$", "€", "£"), value: d.amount},
		words(7, func() string { return fmt.Sprintf("%02d/%02d/20%d", 1+d.IntN(12), 1+d.IntN(28), 10+d.IntN(16)) }),
		words(7, func() string { return fmt.Sprintf("%c%c%04d", 'A'+d.IntN(26), 'A'+d.IntN(26), d.IntN(10_000)) }),
		words(9, func() string { return d.phrase(1, 2) }),
		words(14, func() string { return d.phrase(2, 12) }))
}

// Random returns the table of a seed.
func Random(seed uint64) *Table {
	d := dice{Rand: rand.New(rand.NewPCG(seed, 0))}
	d.script = pick(d, "sentence", "sentence", "sentence", "title", "title", "upper", "lower", "chinese")
	t := &Table{
		Seed: seed, Rules: pick(d, "grid", "grid", "boxes", "rows", "three", "columns", "stripes", "none", "none"),
		Font: pick(d, "sans-serif", "serif"), VerticalAlign: pick(d, "top", "top", "middle", "bottom"),
		Size: pick(d, 8.0, 9, 10, 11), PadX: pick(d, 3.0, 4, 6, 8), PadY: pick(d, 1.0, 2, 3, 5),
		Wide: d.chance(50), RepeatsHeader: d.chance(50),
	}
	longest := pick(d, 2, 3, 7)
	t.Columns = []Column{{Align: "left", Width: 12, value: func() string { return d.phrase(1, longest) }}}
	if first := d.column(); d.chance(25) && first.Currency == "" {
		t.Columns[0] = first
	}
	for range 1 + d.IntN(6) {
		t.Columns = append(t.Columns, d.column())
		if t.width() > textWidth {
			t.Columns = t.Columns[:len(t.Columns)-1]
		}
	}
	t.addHeader(d)
	t.addBody(d)
	return t
}

func (t *Table) columnWidth(c Column) float64 { return c.Width*t.Size + 2*t.PadX }

func (t *Table) width() (points float64) {
	for _, c := range t.Columns {
		points += t.columnWidth(c)
	}
	return points
}

func (t *Table) addHeader(d dice) {
	bold, years := d.chance(75), d.chance(25)
	names := make([]Cell, len(t.Columns))
	for i := range names {
		names[i] = Cell{pick(d, titles...) + pick(d, "", "", " of "+pick(d, nouns[:8]...)), 1, 1, bold}
		if years && i > 0 && t.Columns[i].Align == "right" {
			names[i].Text = fmt.Sprint(2015 + i)
		}
	}
	t.Rows, t.Header = [][]Cell{names}, 1
	if len(names) < 4 || !d.chance(35) {
		return
	}
	groups := make([]Cell, len(names))
	for i := 0; i < len(names); {
		span := min(pick(d, 2, 2, 3), len(names)-i)
		switch {
		case i == 0 && d.chance(40):
			groups[i], span = Cell{"", 1, 1, bold}, 1
		case i == 0 || span == 1:
			groups[i], names[i], span = Cell{names[i].Text, 1, 2, bold}, Cell{}, 1
		default:
			groups[i] = Cell{d.phrase(1, 2), span, 1, bold}
		}
		i += span
	}
	t.Rows, t.Header = [][]Cell{groups, names}, 2
}

func (t *Table) addBody(d dice) {
	rows, gaps, hasGroups := 3+d.IntN(10), pick(d, 0, 0, 12), d.chance(15)
	if d.chance(8) {
		rows += 55
	}
	// Only rules can show that a cell spans rows.
	hasSpans := t.Rules == "grid" && rows < 20 && !hasGroups && d.chance(30)
	signsAtEnds, hasTotal := d.chance(60), d.chance(20)
	for i := range rows {
		row := make([]Cell, len(t.Columns))
		if hasGroups && i%4 == 0 {
			row[0] = Cell{d.phrase(1, 2), len(row), 1, true}
			t.Rows, row = append(t.Rows, row), make([]Cell, len(row))
		}
		for j, column := range t.Columns {
			row[j] = Cell{column.value(), 1, 1, hasTotal && i == rows-1}
			if column.Currency != "" && (!signsAtEnds || i == 0 || i == rows-1) {
				row[j].Text = column.Currency + " " + row[j].Text
			}
			if j > 1 && d.chance(gaps) {
				row[j].Text = ""
			}
		}
		if hasSpans && i%3 == 1 {
			t.Rows[len(t.Rows)-1][0].Rows, row[0] = 2, Cell{}
		}
		t.Rows = append(t.Rows, row)
	}
}

// Truth returns the rows as Markdown should give them. A title stands in the first row that is free, over each column
// that it spans, and a cell of the body in each row that it spans.
func (t *Table) Truth() [][]string {
	truth := make([][]string, len(t.Rows))
	for i, row := range t.Rows {
		truth[i] = make([]string, len(row))
		for j, cell := range row {
			switch {
			case cell.Columns > 0:
				truth[i][j] = cell.Text
			case i == 0:
				truth[i][j] = truth[i][j-1]
			case i > t.Header && t.Rows[i-1][j].Rows > 1:
				truth[i][j] = truth[i-1][j]
			}
		}
	}
	if t.Header == 2 && truth[0][0] == "" {
		truth[0][0], truth[1][0] = truth[1][0], ""
	}
	return truth
}

// Verdict is how a table came back.
type Verdict string

// The verdicts.
const (
	Exact Verdict = "exact"
	Noted Verdict = "noted"
	Wrong Verdict = "wrong"
)

const (
	opening = "The figures below were gathered by the harbour office over the year, and were checked against its books."
	closing = "No more is known of these items, and the office does not expect that any of them will change next year."
)

func (t *Table) caption() string { return fmt.Sprintf("Schedule %d of the port", 7*t.Seed) }

// Judge finds a table in a document's Markdown, and returns the verdict and that part of the text. Spaces aside,
// every cell must be right, and each page's part must stand under the header. note marks a table that is not given.
func (t *Table) Judge(markdown, note string) (_ Verdict, part string) {
	_, part, _ = strings.Cut(markdown, t.caption())
	part, _, _ = strings.Cut(part, "Schedule ")
	squeeze := strings.NewReplacer(" ", "", `\`, "").Replace
	var truth, got []string
	for _, row := range t.Truth() {
		truth = append(truth, squeeze("|"+strings.Join(row, "|")+"|"))
	}
	headed := true
	for block := range strings.SplitSeq(part, "\n\n") {
		if rows := strings.Split(squeeze(block), "\n"); strings.HasPrefix(block, "|") && len(rows) > t.Header {
			rows = slices.Delete(rows, 1, 2) // the line under the first row
			headed, got = headed && slices.Equal(rows[:t.Header], truth[:t.Header]), append(got, rows[t.Header:]...)
		}
	}
	switch {
	case headed && slices.Equal(got, truth[t.Header:]):
		return Exact, part
	case strings.Contains(part, note):
		return Noted, part
	}
	return Wrong, part
}
