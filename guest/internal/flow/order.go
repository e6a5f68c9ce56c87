package flow

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"unicode"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
)

// number reads a value as one, also as a table shows it: 1,200.50, $20, −3, 15 %. It is exact for
// 64-bit ids, which a float64 would round together.
func number(v *tree.Value) *big.Float {
	const longest, precision = 40, 160
	if !v.IsScalar() || len(v.Text) > longest {
		return nil
	}
	text := strings.Map(func(r rune) rune {
		switch {
		case r == '−':
			return '-'
		case r == '%' || r == '元' || unicode.Is(unicode.Sc, r):
			return -1
		}
		return r
	}, v.Text)
	text = strings.TrimSpace(text)
	whole, _, _ := strings.Cut(strings.TrimLeft(text, "+-"), ".")
	if groups := strings.Split(whole, ","); len(groups) > 1 {
		isIrregular := func(group string) bool { return len(group) != 3 }
		if len(groups[0]) > 3 || groups[0] == "0" || slices.ContainsFunc(groups[1:], isIrregular) {
			return nil // the comma may be a decimal one
		}
		text = strings.Replace(text, ",", "", len(groups)-1)
	}
	n, _, err := big.ParseFloat(text, 10, precision, big.ToNearestEven)
	if err != nil || n.IsInf() {
		return nil
	}
	return n
}

// ordersAsText reports whether text has the order that its reader expects. Amounts that are not
// numbers do not, and nor do dates, unless the year comes first.
func ordersAsText(text string) bool {
	isYearFirst := len(text) >= 7 && prose.IsDigits(text[:4]) && strings.ContainsAny(text[4:5], "-/") &&
		prose.IsDigits(text[5:7])
	month, day, _ := strings.Cut(text, " ")
	isMonthFirst := len(month) >= 3 && day != "" && prose.IsDigits(day[:1]) &&
		prose.OneOf(strings.ToLower(month[:3]), "jan feb mar apr may jun jul aug sep oct nov dec")
	start := strings.TrimLeftFunc(text, func(r rune) bool {
		return strings.ContainsRune("-−(+ ", r) || unicode.Is(unicode.Sc, r)
	})
	return isYearFirst || !isMonthFirst && (start == "" || !prose.IsDigits(start[:1]))
}

// sortItems orders items by their keys: as numbers if all are, or else as text in any case. Empty
// keys come last. It returns a key whose order may not be what was meant, if there is one.
func sortItems(items, keys []*tree.Value, descending bool) (sorted []*tree.Value, doubtful string) {
	type entry struct {
		item   *tree.Value
		text   string
		number *big.Float
	}
	var entries []entry
	var empty []*tree.Value
	areNumbers := true
	for i, item := range items {
		if keys[i].Scalar() == "" {
			empty = append(empty, item)
			continue
		}
		e := entry{item, strings.ToLower(keys[i].Text), number(keys[i])}
		areNumbers = areNumbers && e.number != nil
		if !ordersAsText(e.text) && (doubtful == "" || e.number == nil) {
			doubtful = keys[i].Text
		}
		entries = append(entries, e)
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		if descending {
			a, b = b, a
		}
		if areNumbers {
			return a.number.Cmp(b.number)
		}
		return cmp.Compare(a.text, b.text)
	})
	for _, e := range entries {
		sorted = append(sorted, e.item)
	}
	if areNumbers {
		doubtful = ""
	}
	return append(sorted, empty...), doubtful
}
