// Package xls reads a workbook of Excel 97 to 2003 (MS-XLS): call [Open], then [Book.Read] for a sheet.
package xls

import (
	"errors"
	"slices"

	"airlock/guest/modules/office/internal/compound"
)

// The kinds of record that describe the whole workbook.
const (
	recordStart     = 0x809
	recordEnd       = 0x0A
	recordContinued = 0x3C
	recordPassword  = 0x2F
	recordDateMode  = 0x22
	recordFont      = 0x31
	recordFormat    = 0x41E
	recordStyle     = 0xE0
	recordSheet     = 0x85
	recordStrings   = 0xFC
)

// Book is what the sheets share.
type Book struct {
	Sheets []Entry
	Styles []Style
	// Formats are the codes of the number formats that the workbook defines, by ID.
	Formats  map[int]string
	From1904 bool

	fonts   []Font
	strings []string
}

// Entry is a sheet that has not been read.
type Entry struct {
	Name   string
	Hidden bool

	start int
	data  compound.Bytes
}

// Style is how a cell is shown.
type Style struct {
	Font
	Format int
}

// Font is what matters of one.
type Font struct{ Bold, Struck, Raised bool }

// Open reads the start of the stream "Workbook".
func Open(stream compound.Bytes) (_ *Book, err error) {
	defer compound.Catch(&err)
	const excel97 = 0x600
	r := records{rest: stream}
	if first := r.next(); first.kind != recordStart || first.U16(0) != excel97 {
		return nil, compound.ErrTooOld
	}
	b := &Book{Formats: map[int]string{}}
	for record := r.next(); record.kind != recordEnd; record = r.next() {
		b.take(record)
	}
	return b, b.divide(stream)
}

func (b *Book) take(r record) {
	switch r.kind {
	case recordPassword:
		compound.Fail(compound.ErrEncrypted)
	case recordDateMode:
		b.From1904 = r.U16(0) == 1
	case recordFont:
		if len(b.fonts) == 4 { // no font has this index
			b.fonts = append(b.fonts, Font{})
		}
		b.fonts = append(b.fonts, Font{Bold: r.U16(6) > 500, Struck: r.U16(2)&8 != 0, Raised: r.U16(8) == 1})
	case recordFormat:
		b.Formats[r.U16(0)] = b.text(r.skip(2))
	case recordStyle:
		b.Styles = append(b.Styles, Style{b.font(r.U16(0)), r.U16(2)})
	case recordSheet:
		const macroModule = 6
		if name := r.skip(8); r.U8(5) != macroModule {
			entry := Entry{Hidden: r.U8(4)&3 != 0, start: r.U32(0)}
			entry.Name = decode(name.units(r.U8(6), r.U8(7)))
			b.Sheets = append(b.Sheets, entry)
		}
	case recordStrings:
		for c := r.skip(8); !c.done(); {
			b.strings = append(b.strings, b.text(c))
		}
	}
}

func (b *Book) font(index int) Font {
	if index < len(b.fonts) {
		return b.fonts[index]
	}
	return Font{}
}

// divide gives each sheet bytes of its own, so that many sheets cannot multiply one.
func (b *Book) divide(stream compound.Bytes) error {
	starts := []int{len(stream)}
	for _, s := range b.Sheets {
		starts = append(starts, s.start)
	}
	slices.Sort(starts)
	for i, s := range b.Sheets {
		at, _ := slices.BinarySearch(starts, s.start)
		if s.start >= len(stream) || starts[at+1] == s.start {
			return errors.New("a sheet has no data of its own")
		}
		b.Sheets[i].data = stream.Slice(s.start, starts[at+1]-s.start)
	}
	return nil
}
