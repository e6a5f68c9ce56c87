package compound

// Shape is a picture, a text box or another drawn thing.
type Shape struct {
	// Anchor is the ID of the outermost group that holds the shape, or else its own.
	ID, Anchor int
	IsPicture  bool
	// Description is for those who cannot see it. Words are drawn as a shape, as in a watermark.
	Description, Words string
}

// Shapes lists the shapes of a drawing (MS-ODRAW), or of any part of one that starts with a record.
func Shapes(data Bytes) (shapes []Shape) {
	const header, container, group, identity, options = 8, 0xF, 0xF003, 0xF00A, 0xF00B
	// The first group is the drawing itself.
	drawingEnd, groupEnd, anchor := 0, 0, 0
	for at := 0; at+header <= len(data); {
		version, kind, length := data.U16(at), data.U16(at+2), data.U32(at+4)
		at += header
		switch {
		case kind == group && at > drawingEnd:
			drawingEnd = at + length
		case kind == group && at > groupEnd:
			groupEnd, anchor = at+length, 0
		case kind == identity:
			if anchor == 0 || at > groupEnd {
				anchor = data.U32(at)
			}
			shapes = append(shapes, Shape{ID: data.U32(at), Anchor: anchor})
		case kind == options && len(shapes) > 0 && at+length <= len(data):
			shapes[len(shapes)-1].read(data.Slice(at, length), version>>4)
		}
		if version&0xF != container {
			at += length
		}
	}
	return shapes
}

// read takes a table of properties, which is followed by the values that do not fit in it.
func (s *Shape) read(table Bytes, count int) {
	const size, isLong, words, picture, description = 6, 0x8000, 0xC0, 0x104, 0x381
	rest := table.From(count * size)
	for i := range count {
		id := table.U16(i * size)
		var value Bytes
		if id&isLong != 0 {
			value = rest[:min(table.U32(i*size+2), len(rest))]
			rest = rest[len(value):]
		}
		switch id & 0x3FFF {
		case words:
			s.Words = value.Text()
		case picture:
			s.IsPicture = true
		case description:
			s.Description = value.Text()
		}
	}
}
