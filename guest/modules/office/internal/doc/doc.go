// Package doc translates a document of Word 97 to 2003 (MS-DOC) into the XML of a DOCX file: call [Translate].
// The two formats hold the same things, so one reader then serves both. The XML has only what that reader uses.
package doc

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"sort"

	"airlock/guest/modules/office/internal/compound"
)

// MaxChars is the most characters that a document may have.
const MaxChars = 16_000_000

// Part is one of the files of a DOCX file, named by its kind: "document", "styles", "header" and so on.
type Part struct {
	Kind string
	XML  []byte
}

// The places, in the file's header, of the tables that are read.
const (
	tableStyles         = 1
	tableFootnotes      = 2
	tableComments       = 4
	tableMargins        = 11
	tableRuns           = 12
	tableParagraphs     = 13
	tableFonts          = 15
	tablePieces         = 33
	tableAuthors        = 36
	tableAnchors        = 40
	tableMarginAnchors  = 41
	tableEndnotes       = 46
	tableDrawings       = 50
	tableBoxes          = 56
	tableMarginBoxes    = 58
	tableLists          = 73
	tableListsOverrides = 74
)

// The stories, which follow each other in the text.
const (
	storyBody = iota
	storyFootnotes
	storyMargins
	_
	storyComments
	storyEndnotes
	storyBoxes
	storyMarginBoxes
	storyCount
)

type translator struct {
	// These are the file's three streams.
	main, tables, data compound.Bytes

	text        []uint16
	pieces      []piece
	storyStarts [storyCount + 1]int
	// runPages and paragraphPages lead to the properties of the bytes of main.
	runPages, paragraphPages index
	styles                   []style
	fonts                    []string
	drawings
	// marks has the XML of each mark that cites a note, by its place in the text.
	marks map[int]string

	out   *bytes.Buffer
	parts []Part
	// budget is how many more bytes may be written, or read as properties.
	budget int
}

// Translate returns the parts, which together are less than limit bytes.
func Translate(main, table0, table1, data compound.Bytes, limit int) (_ []Part, err error) {
	defer compound.Catch(&err)
	const signature, word97, isEncrypted, usesTable1 = 0xA5EC, 0xC0, 0x100, 0x200
	t := &translator{main: main, tables: table0, data: data, budget: limit, marks: map[int]string{}}
	switch flags := main.U16(10); {
	case main.U16(0) != signature || main.U16(2) < word97:
		return nil, compound.ErrTooOld
	case flags&isEncrypted != 0:
		return nil, compound.ErrEncrypted
	case flags&usesTable1 != 0:
		t.tables = table1
	}
	t.readText()
	t.runPages, t.paragraphPages = newIndex(t.table(tableRuns), 4), newIndex(t.table(tableParagraphs), 4)
	t.readFonts()
	t.readDrawings()
	t.part("styles", t.writeStyles)
	t.part("numbering", t.writeLists)
	t.notes("footnote", storyFootnotes, tableFootnotes, 2)
	t.notes("endnote", storyEndnotes, tableEndnotes, 2)
	t.notes("comment", storyComments, tableComments, 30)
	t.margins()
	t.part("document", func() {
		t.write("<body>")
		t.blocks(span{0, t.storyStarts[storyFootnotes]})
		t.looseBoxes()
		t.write("</body>")
	})
	return t.parts, nil
}

func (t *translator) table(place int) compound.Bytes {
	const first = 154
	if length := t.main.U32(first + 8*place + 4); length > 0 {
		return t.tables.Slice(t.main.U32(first+8*place), length)
	}
	return nil
}

func (t *translator) spend(count int) {
	t.budget -= count
	if t.budget < 0 {
		compound.Fail(compound.ErrTooLarge)
	}
}

func (t *translator) write(markup string) {
	t.spend(len(markup))
	t.out.WriteString(markup)
}

// writeValue writes a property, such as <b val="1"/>.
func (t *translator) writeValue(name string, value any) {
	t.write("<" + name + ` val="` + html.EscapeString(fmt.Sprint(value)) + `"/>`)
}

func (t *translator) part(kind string, write func()) {
	t.out = &bytes.Buffer{}
	t.write("<" + kind + ">")
	write()
	t.write("</" + kind + ">")
	t.parts = append(t.parts, Part{kind, t.out.Bytes()})
}

// index is a rising list of places, followed by an entry for each place but the last.
type index struct {
	data        compound.Bytes
	count, size int
}

func newIndex(data compound.Bytes, entrySize int) index {
	return index{data, max(len(data)-4, 0) / (4 + entrySize), entrySize}
}

func (x index) place(i int) int { return x.data.U32(4 * i) }

func (x index) entry(i int) compound.Bytes { return x.data.Slice(4*(x.count+1)+i*x.size, x.size) }

// find returns the first entry that ends after a place, or count.
func (x index) find(place int) int {
	return sort.Search(x.count, func(i int) bool { return x.place(i+1) > place })
}

// span is the characters from one place in the text up to another.
type span struct{ from, to int }

// within returns the characters of an entry whose places count from the start of a story.
func (t *translator) within(story int, x index, i int) span {
	start, end := t.storyStarts[story], t.storyStarts[story+1]
	return span{min(start+x.place(i), end), min(start+x.place(i+1), end)}
}

// piece is characters that lie together in the main stream.
type piece struct {
	span
	offset, charSize int
	// changes are properties that a quick save has laid over them.
	changes compound.Bytes
}

// quickChanges are the properties that matter here, by the number under which a piece holds one in short.
var quickChanges = map[int]int{
	0x18: inTable, 0x19: endsRow, 0x41: deleted, 0x42: inserted, 0x55: bold, 0x56: italic, 0x57: struck,
	0x5C: hidden, 0x68: scriptPosition,
}

func (t *translator) readText() {
	const firstLength, isChange, isNarrow = 76, 1, 1 << 30
	for story := range storyCount {
		t.storyStarts[story+1] = t.storyStarts[story] + t.main.U32(firstLength+4*story)
	}
	var changes []compound.Bytes
	rest := t.table(tablePieces)
	for rest.U8(0) == isChange {
		changes, rest = append(changes, rest.Slice(3, rest.U16(1))), rest.From(3+rest.U16(1))
	}
	x := newIndex(rest.Slice(5, rest.U32(1)), 8)
	for i := range x.count {
		p := piece{span: span{len(t.text), x.place(i + 1)}, offset: x.entry(i).U32(2), charSize: 2}
		if p.offset&isNarrow != 0 {
			p.offset, p.charSize = p.offset&^isNarrow/2, 1
		}
		if change := x.entry(i).U16(6); change&1 != 0 && change>>1 < len(changes) {
			p.changes = changes[change>>1]
		} else if code := quickChanges[change&0xFF>>1]; change&1 == 0 && code != 0 {
			p.changes = compound.Bytes{byte(code), byte(code >> 8), byte(change >> 8)}
		}
		t.addPiece(p)
	}
	if t.storyStarts[storyCount] > len(t.text) {
		compound.Fail(errors.New("it has less text than it declares"))
	}
}

// narrowSigns are the characters from 0x80 in a piece of single bytes, which is otherwise Latin-1.
var narrowSigns = []rune("€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ")

func (t *translator) addPiece(p piece) {
	if p.to > MaxChars {
		compound.Fail(compound.ErrTooLarge)
	}
	t.pieces = append(t.pieces, p)
	source := t.main.Slice(p.offset, (p.to-p.from)*p.charSize)
	if p.charSize == 2 {
		t.text = source.AppendUnits(t.text)
		return
	}
	for _, c := range source {
		unit := uint16(c)
		if 0x80 <= c && c < 0xA0 {
			unit = uint16(narrowSigns[c-0x80])
		}
		t.text = append(t.text, unit)
	}
}

// notes writes the footnotes, endnotes or comments. The table of their texts follows that of their marks.
func (t *translator) notes(kind string, story, table, markSize int) {
	marks, texts := newIndex(t.table(table), markSize), newIndex(t.table(table+1), 0)
	var authors []string
	for rest := t.table(tableAuthors); story == storyComments && len(rest) > 0; {
		authors = append(authors, counted(&rest))
	}
	t.part(kind+"s", func() {
		for i := range marks.count {
			author := ""
			if story == storyComments && marks.entry(i).U16(20) < len(authors) {
				author = authors[marks.entry(i).U16(20)]
			}
			t.marks[marks.place(i)] = fmt.Sprintf(`<%sReference id="%d"/>`, kind, i)
			t.write(fmt.Sprintf(`<%s id="%d" author="%s">`, kind, i, html.EscapeString(author)))
			t.blocks(t.within(story, texts, i))
			t.write("</" + kind + ">")
		}
	})
}

// counted takes a length and so many characters from the start of data.
func counted(data *compound.Bytes) string {
	text := data.Slice(2, 2*data.U16(0))
	*data = data.From(2 + len(text))
	return text.Text()
}

// margins writes the headers and footers. Six separators of notes come first, and then six for each section.
func (t *translator) margins() {
	kinds := [...]string{"header", "header", "footer", "footer", "header", "footer"}
	x := newIndex(t.table(tableMargins), 0)
	for i := len(kinds); i < x.count-1; i++ {
		if s := t.within(storyMargins, x, i); s.from < s.to {
			t.part(kinds[i%len(kinds)], func() { t.blocks(s) })
		}
	}
}
