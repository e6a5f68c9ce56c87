package paging

import (
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/linkheader"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
)

// Next returns what asks for the page after s: the parameter's value or, for a link, the URL.
// It is nil after the last page. onPage and soFar count the items of this page and of all until now.
func Next(p *playbook.Paging, s Sample, onPage, soFar int) *tree.Value {
	if p.More != "" && s.Answer.At(p.More).Scalar() == "false" {
		return nil
	}
	if p.Kind == playbook.ByLink || p.Kind == playbook.ByCursor {
		next := tree.Text(linkheader.Next(s.Link))
		if p.Next != "" {
			next = s.Answer.At(p.Next)
		}
		if next.Scalar() == "" || next.Is(tree.Boolean) {
			return nil
		}
		return next
	}
	if total, known := Total(p, s); onPage == 0 || known && soFar >= total {
		return nil
	}
	position, err := strconv.Atoi(s.sent(p).Scalar())
	if p.Kind == playbook.ByOffset {
		return tree.Int(position + onPage)
	}
	if err != nil {
		// With no page number sent, only the answer can say whether pages count from zero.
		position, err = strconv.Atoi(first(members("", s.Answer), pageNames, isCount).value.Scalar())
		if err != nil {
			position = 1
		}
	}
	return tree.Int(position + 1)
}

// Total returns the length of the whole list, if the answer gives it.
func Total(p *playbook.Paging, s Sample) (total int, known bool) {
	if p.Total == "" {
		return 0, false
	}
	total, err := strconv.Atoi(s.Answer.At(p.Total).Scalar())
	return total, err == nil
}

func (s Sample) sent(p *playbook.Paging) *tree.Value {
	if p.In == playbook.InBody {
		return s.Body.At(p.Param)
	}
	return s.Query.Get(p.Param)
}

// Start returns the value that asks for the first page, given one that a page sent. Nil means none.
func Start(p *playbook.Paging, sent *tree.Value) *tree.Value {
	switch {
	case sent == nil || p.Kind == playbook.ByCursor:
		return nil
	case p.Kind == playbook.ByOffset || sent.Text == "0":
		return &tree.Value{Kind: sent.Kind, Text: "0"}
	}
	return &tree.Value{Kind: sent.Kind, Text: "1"}
}

// SaysMore reports whether the answer itself says that another page follows.
func SaysMore(p *playbook.Paging, s Sample) bool {
	isMarked := p.Kind == playbook.ByLink || p.Kind == playbook.ByCursor
	return p.More != "" && s.Answer.At(p.More).Scalar() == "true" || isMarked && Next(p, s, 0, 0) != nil
}

// NamesPosition reports whether a link from one page to another adds a page number or a cursor. One that only says
// "next" leaves the position to the server, which must then change to keep it.
func NamesPosition(from, to string) bool {
	const longestLetter = 2 // as in /glossary/b
	known := strings.FieldsFunc(from, isSeparator)
	for part := range strings.FieldsFuncSeq(to, isSeparator) {
		key, value, isPair := strings.Cut(part, "=")
		isSwitch := prose.Mentions(key, "next") && prose.OneOf(value, "1 true yes on")
		switch {
		case slices.Contains(known, part):
		case !isPair && (strings.ContainsAny(part, "0123456789") || len(part) <= longestLetter),
			isPair && value != "" && !isSwitch && !prose.OneOf(key, "action do op cmd") &&
				!prose.OneOf(prose.Fold(value), "next"):
			return true
		}
	}
	return false
}

func isSeparator(r rune) bool { return r == '/' || r == '?' || r == '&' }
