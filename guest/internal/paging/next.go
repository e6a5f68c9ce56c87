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
	position, err := strconv.Atoi(s.Sent(p).Scalar())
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

// Sent returns the position that the request asked for, or nil.
func (s Sample) Sent(p *playbook.Paging) *tree.Value {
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

// Rest reads what an answer says beside its list at items, however that is paged: the length of the whole list, or
// zero, and whether there is a sign of more. p may be nil.
func Rest(p *playbook.Paging, s Sample, items string) (total int, hasMore bool) {
	told, onPage := members("", s.Answer), len(s.Answer.At(items).Elements())
	total, _ = strconv.Atoi(first(told, totalNames, isCount).value.Scalar()) // zero where there is none
	if count, err := strconv.Atoi(s.Answer.Get("count").Scalar()); err == nil && total == 0 && count > onPage {
		total = count
	}
	more := first(told, moreNames, func(v *tree.Value) bool { return v.Is(tree.Boolean) }).value
	if p != nil {
		if stated, known := Total(p, s); known {
			total = stated
		}
		if p.Kind == playbook.ByLink || p.Kind == playbook.ByCursor {
			return total, Next(p, s, 0, 0) != nil
		}
	}
	if more != nil || total > 0 {
		return total, more.Scalar() == "true"
	}
	// A page that is as long as it was asked to be is seldom the last.
	asked := slices.Concat(members(playbook.InQuery, s.Query), members(playbook.InBody, s.Body), told)
	pages, _ := strconv.Atoi(first(told, "totalpages pagecount lastpage pages", isCount).value.Scalar()) // or zero
	size := first(asked, strings.Replace(sizeNames, " count", "", 1), isCount).value.Scalar()
	return 0, pages > 1 || pages == 0 && onPage > 0 && size == strconv.Itoa(onPage)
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
