package reading

import (
	"strconv"
	"strings"
)

const pageMark = "<!-- page "

// pageAt gives the number of the page that holds at, and where its mark starts. The number is zero if there is none.
func (r *reader) pageAt(at int) (number, start int) {
	if !r.Paged {
		return 0, 0
	}
	start = strings.LastIndex(r.Text[:min(len(r.Text), at+len(pageMark))], "\n"+pageMark) + 1
	rest, isMark := strings.CutPrefix(r.Text[start:], pageMark)
	number, err := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))])
	if !isMark || err != nil {
		return 0, 0
	}
	return number, start
}

// endAtPage moves the end of a cut part back to the start of its page, so that the rest can be asked for by pages.
func (r *reader) endAtPage(wanted span, end int) int {
	if number, start := r.pageAt(end); end < wanted.end && number > 0 && start > (wanted.start+end)/2 {
		r.part.NextPage, end = number, start
	}
	r.part.FirstPage, _ = r.pageAt(wanted.start)
	r.part.LastPage, _ = r.pageAt(max(wanted.start, end-1))
	return end
}
