package xls

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"airlock/guest/modules/office/internal/compound"
)

// The kinds of record in a sheet.
const (
	recordFormula     = 0x06
	recordHeader      = 0x14
	recordFooter      = 0x15
	recordComment     = 0x1C
	recordObject      = 0x5D
	recordColumns     = 0x7D
	recordShortMany   = 0xBD
	recordRichText    = 0xD6
	recordMerged      = 0xE5
	recordDrawing     = 0xEC
	recordSharedText  = 0xFD
	recordObjectText  = 0x1B6
	recordLink        = 0x1B8
	recordNumber      = 0x203
	recordText        = 0x204
	recordBoolOrError = 0x205
	recordFormulaText = 0x207
	recordRow         = 0x208
	recordShort       = 0x27E
)

// MaxCells is the most cells with a value that a sheet may have.
const MaxCells = 2_000_000

// Kind is what a cell holds.
type Kind uint8

// The kinds of cell. A Boolean has the Number 0 or 1, and an Error has its Text.
const (
	Text Kind = iota
	Number
	Boolean
	Error
)

// Cell has a value. Rows and columns count from zero.
type Cell struct {
	Row, Column, Style uint16
	Kind               Kind
	Number             float64
	Text               string
}

// Range is cells from the first to the last, with the Text of their link or comment.
type Range struct {
	FirstRow, LastRow, FirstColumn, LastColumn int
	Text                                       string
}

// ObjectKind is what lies on a sheet.
type ObjectKind int

// The kinds of object that matter.
const (
	Chart       ObjectKind = 5
	Picture     ObjectKind = 8
	CheckBox    ObjectKind = 11
	RadioButton ObjectKind = 12
	comment     ObjectKind = 25
)

// Object is a text box, a picture or the like. A picture's Text is its description.
type Object struct {
	Kind ObjectKind
	Text string

	id int
}

// Sheet is a sheet that has been read.
type Sheet struct {
	// Cells are in the order of reading.
	Cells                                  []Cell
	HiddenRows                             map[int]bool
	HiddenColumns, Merged, Links, Comments []Range
	Objects                                []Object
	// ComputesLinks says that a HYPERLINK formula computes its address, so that Links lacks it.
	ComputesLinks bool
	// Margins are the header and footer of a printed page, in Excel's codes.
	Margins []string

	book *Book
	// description is that of the shape whose object comes next, and commentIDs name the objects of Comments.
	description string
	commentIDs  []int
}

// Read reads a sheet.
func (b *Book) Read(entry Entry) (_ *Sheet, err error) {
	defer compound.Catch(&err)
	s, r := &Sheet{book: b, HiddenRows: map[int]bool{}}, records{rest: entry.data}
	const chartSheet = 0x20
	switch first := r.next(); {
	case first.kind != recordStart:
		return nil, errors.New("a sheet is not where the workbook says")
	case first.U16(2) == chartSheet:
		return &Sheet{Objects: []Object{{Kind: Chart}}}, nil
	}
	for depth := 1; depth > 0; { // a chart has a start and an end of its own
		switch record := r.next(); {
		case record.kind == recordStart:
			depth++
		case record.kind == recordEnd:
			depth--
		case depth == 1:
			s.takeCell(record)
			s.takeOther(record)
		}
	}
	slices.SortStableFunc(s.Cells, func(a, b Cell) int {
		return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(a.Column, b.Column))
	})
	s.findComments()
	return s, nil
}

// add starts the cell whose place and style a record starts with.
func (s *Sheet) add(r record, kind Kind) *Cell {
	if len(s.Cells) == MaxCells {
		compound.Fail(compound.ErrTooLarge)
	}
	cell := Cell{Row: uint16(r.U16(0)), Column: uint16(r.U16(2)), Style: uint16(r.U16(4)), Kind: kind}
	s.Cells = append(s.Cells, cell)
	return &s.Cells[len(s.Cells)-1]
}

func (s *Sheet) takeCell(r record) {
	switch r.kind {
	case recordSharedText:
		if r.U32(6) >= len(s.book.strings) {
			compound.Fail(errors.New("a cell refers to text that the workbook lacks"))
		}
		s.add(r, Text).Text = s.book.strings[r.U32(6)]
	case recordText, recordRichText:
		s.add(r, Text).Text = s.book.text(r.skip(6))
	case recordNumber:
		s.add(r, Number).Number = float(r.U32(10), r.U32(6))
	case recordShort:
		s.add(r, Number).Number = shortNumber(r.U32(6))
	case recordShortMany:
		for i := range (len(r.Bytes) - 6) / 6 {
			cell := s.add(r, Number)
			cell.Column += uint16(i)
			cell.Style, cell.Number = uint16(r.U16(4+6*i)), shortNumber(r.U32(6+6*i))
		}
	case recordBoolOrError:
		s.addBoolOrError(r, r.U8(6), r.U8(7) == 1)
	case recordFormula:
		const notNumber, isBoolean, isError = 0xFFFF, 1, 2
		switch kind := r.U8(6); {
		case r.U16(12) != notNumber:
			s.add(r, Number).Number = float(r.U32(10), r.U32(6))
		case kind == isBoolean, kind == isError:
			s.addBoolOrError(r, r.U8(8), kind == isError)
		default:
			s.add(r, Text) // the text follows
		}
	case recordFormulaText:
		if len(s.Cells) > 0 {
			s.Cells[len(s.Cells)-1].Text = s.book.text(r.skip(0))
		}
	}
}

var errorNames = map[int]string{0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}

func (s *Sheet) addBoolOrError(r record, value int, isError bool) {
	if isError {
		s.add(r, Error).Text = cmp.Or(errorNames[value], "#N/A")
	} else {
		s.add(r, Boolean).Number = float64(value)
	}
}

func float(high, low int) float64 { return math.Float64frombits(uint64(high)<<32 | uint64(low)) }

// shortNumber reads 30 bits that are a whole number or the top of a float, and may count hundredths.
func shortNumber(bits int) float64 {
	const inHundredths, isWhole = 1, 2
	number := float(bits&^3, 0)
	if bits&isWhole != 0 {
		number = float64(int32(bits) >> 2)
	}
	if bits&inHundredths != 0 {
		return number / 100
	}
	return number
}

func rangeAt(b compound.Bytes) Range { return Range{b.U16(0), b.U16(2), b.U16(4), b.U16(6), ""} }

func (s *Sheet) takeOther(r record) {
	switch r.kind {
	case recordRow:
		if r.U8(12)&0x20 != 0 {
			s.HiddenRows[r.U16(0)] = true
		}
	case recordColumns:
		if r.U8(8)&1 != 0 {
			s.HiddenColumns = append(s.HiddenColumns, Range{FirstColumn: r.U16(0), LastColumn: r.U16(2)})
		}
	case recordMerged:
		for i := range r.U16(0) {
			s.Merged = append(s.Merged, rangeAt(r.From(2+8*i)))
		}
	case recordLink:
		link := rangeAt(r.Bytes)
		link.Text = address(r.From(24))
		s.Links = append(s.Links, link)
	case recordFormula:
		s.takeLinkFormula(r)
	case recordHeader, recordFooter:
		if len(r.Bytes) > 2 {
			s.Margins = append(s.Margins, s.book.text(r.skip(0)))
		}
	case recordDrawing:
		for _, shape := range compound.Shapes(r.Bytes) {
			s.description = shape.Description
		}
	case recordObject:
		object := Object{Kind: ObjectKind(r.U16(4)), id: r.U16(6)}
		if object.Kind == Picture {
			object.Text = s.description
		}
		s.Objects, s.description = append(s.Objects, object), ""
	case recordObjectText:
		if len(s.Objects) > 0 {
			s.Objects[len(s.Objects)-1].Text = decode(r.skip(len(r.Bytes)).units(r.U16(10), 0))
		}
	case recordComment:
		s.Comments = append(s.Comments, Range{FirstRow: r.U16(0), FirstColumn: r.U16(2)})
		s.commentIDs = append(s.commentIDs, r.U16(6))
	}
}

// findComments moves the texts of comments out of Objects.
func (s *Sheet) findComments() {
	texts := map[int]string{}
	s.Objects = slices.DeleteFunc(s.Objects, func(o Object) bool {
		if o.Kind == comment {
			texts[o.id] = o.Text
		}
		return o.Kind == comment
	})
	for i, id := range s.commentIDs {
		s.Comments[i].Text = texts[id]
		delete(texts, id) // so that many marks cannot multiply one long text
	}
}
