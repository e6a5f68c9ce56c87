package xls

import (
	"strings"
	"unicode/utf16"

	"airlock/guest/modules/office/internal/compound"
	"airlock/guest/modules/office/internal/office/sheet"
)

// records reads one record after another.
type records struct{ rest compound.Bytes }

// record is at most 8 KB. What does not fit is in the records that continue it.
type record struct {
	compound.Bytes
	kind      int
	continued records
}

func (r *records) one() (kind int, data compound.Bytes) {
	kind, data = r.rest.U16(0), r.rest.Slice(4, r.rest.U16(2))
	r.rest = r.rest[4+len(data):]
	return kind, data
}

func (r *records) next() record {
	kind, data := r.one()
	after := r.rest
	for len(r.rest) >= 4 && r.rest.U16(0) == recordContinued {
		r.one()
	}
	return record{data, kind, records{after[:len(after)-len(r.rest)]}}
}

// cursor reads through a record and those that continue it.
type cursor struct {
	data      compound.Bytes
	continued records
}

func (r record) skip(count int) *cursor { return &cursor{r.From(count), r.continued} }

func (c *cursor) done() bool { return len(c.data)+len(c.continued.rest) == 0 }

// take returns the next bytes, or fewer where a record ends.
func (c *cursor) take(most int) compound.Bytes {
	if len(c.data) == 0 {
		_, c.data = c.continued.one()
	}
	taken := c.data[:min(most, len(c.data))]
	c.data = c.data[len(taken):]
	return taken
}

func (c *cursor) number(size int) (number int) {
	for i := range size {
		number |= c.take(1).U8(0) << (8 * i)
	}
	return number
}

// units reads characters of one byte or of two. Each record that they run into says anew which.
func (c *cursor) units(count, flags int) []uint16 {
	const isWide = 1
	units := make([]uint16, 0, count)
	for len(units) < count {
		switch left := count - len(units); {
		case len(c.data) == 0:
			flags = c.number(1)
		case flags&isWide != 0:
			units = c.take(2 * left).AppendUnits(units)
		default:
			for _, unit := range c.take(left) {
				units = append(units, uint16(unit))
			}
		}
	}
	return units
}

func decode(units []uint16) string { return string(utf16.Decode(units)) }

// text reads a string, with its raised and struck parts marked, and without its phonetic guide.
func (b *Book) text(c *cursor) string {
	const hasGuide, hasRuns = 4, 8
	count, flags := c.number(2), c.number(1)
	runs, guide := 0, 0
	if flags&hasRuns != 0 {
		runs = c.number(2)
	}
	if flags&hasGuide != 0 {
		guide = c.number(4)
	}
	var text strings.Builder
	units, from, font := c.units(count, flags), 0, Font{}
	for range runs {
		to := min(max(c.number(2), from), count)
		text.WriteString(sheet.Marked(decode(units[from:to]), font.Raised, font.Struck))
		from, font = to, b.font(c.number(2))
	}
	for guide > 0 {
		guide -= len(c.take(guide))
	}
	return text.String() + sheet.Marked(decode(units[from:]), font.Raised, font.Struck)
}
