package reading

import (
	"fmt"
	"strconv"
	"strings"
)

// contentsBytes bounds the outline before a cut text, and weakContentsBytes the one before weak matches.
const contentsBytes, weakContentsBytes = 800, 500

// outline lists the headings in wanted. It is paged like the text, by their offsets.
func (r *reader) outline(wanted span) {
	var body strings.Builder
	r.part.Offset = r.chars.before(wanted.start)
	for _, h := range r.structure().headings {
		if !wanted.holds(h.start) {
			continue
		}
		line := r.outlineLine(h)
		if !r.room.take(line) {
			if body.Len() > 0 {
				r.note("%s", r.cutAt(r.chars.before(h.start)))
				break
			}
			line = line[:r.room.fit(line)] // so that paging advances
			r.room = room{}
		}
		body.WriteString(line)
	}
	r.part.Body = strings.TrimSuffix(body.String(), "\n")
	if body.Len() == 0 {
		length := r.chars.before(wanted.end) - r.part.Offset
		r.note("There are no headings in these %d characters. Use find, or read them.", length)
		return
	}
	r.note("The text has %s characters. To read one part, give its heading as section.", r.total())
}

func (r *reader) outlineLine(h heading) string {
	return fmt.Sprintf("%s %s (offset %d)\n", strings.Repeat("#", h.level), r.label(h.start), r.chars.before(h.start))
}

// contents lists as many levels of headings as fit in size bytes. It is empty where that would say nothing.
func (r *reader) contents(size int) string {
	const fewest, roomToContents = 3, 5
	if min(r.room.chars, r.room.bytes) < roomToContents*size {
		return ""
	}
	headings := r.structure().headings
	var best []string
	for depth := 1; depth <= 6; depth++ {
		var lines []string
		left := room{size, size}
		more := 0
		for _, h := range headings {
			switch {
			case h.level > depth, h.start > r.end():
			case more == 0 && left.take(r.outlineLine(h)):
				lines = append(lines, r.outlineLine(h))
			default:
				more++
			}
		}
		if more > 0 && len(best) >= fewest {
			break
		}
		best = lines
		if more > 0 {
			best = append(best, "… and "+strconv.Itoa(more)+" more\n")
			break
		}
	}
	if len(best) < fewest {
		return ""
	}
	return "Outline:\n" + strings.TrimSuffix(strings.Join(best, ""), "\n")
}
