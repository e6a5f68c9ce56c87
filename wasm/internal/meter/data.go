package meter

import (
	"errors"
	"slices"
)

// maxGap is the longest run of zeros that costs a host less to copy than a segment of its own does.
const maxGap = 64

// joinData joins neighbouring data segments. Go's linker splits them at every few zeros, into some
// 100,000, and a host pays for each when it loads the module and again for every instance.
func joinData(r *reader) []byte {
	type segment struct {
		// head is the segment's kind and offset, as encoded.
		head, data []byte
		offset     int
	}
	var joined []segment
	for count := r.number(); count > 0 && r.err == nil; count-- {
		start := r.data
		kind, op, offset, end := r.byte(), r.byte(), r.number(), r.byte()
		if kind != 0 || op != opI32Const || end != opEnd {
			r.fail(errors.New("a data segment has no constant offset"))
		}
		next := segment{head: start[:len(start)-len(r.data)], offset: offset}
		next.data = slices.Clone(r.vector())
		if len(joined) > 0 {
			last := &joined[len(joined)-1]
			if gap := offset - last.offset - len(last.data); 0 <= gap && gap <= maxGap {
				last.data = append(append(last.data, make([]byte, gap)...), next.data...)
				continue
			}
		}
		joined = append(joined, next)
	}
	out := appendNumber(nil, len(joined))
	for _, s := range joined {
		out = appendVector(append(out, s.head...), s.data)
	}
	return out
}
