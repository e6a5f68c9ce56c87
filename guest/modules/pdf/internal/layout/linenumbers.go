package layout

import (
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

// withoutLineNumbers drops the numbers that a manuscript has in its margin, one for each line.
func withoutLineNumbers(phrases []*phrase) []*phrase {
	const fewest = 10
	var numbers []*phrase
	var text page.Box
	prose, wrapped := 0, 0
	for _, p := range phrases {
		if number, rest := leadingNumber(p.words[0].text); len(p.words) == 1 && number > 0 && rest == "" {
			numbers = append(numbers, p)
		} else if len(p.words) > 4 && p.words[0].style&page.Monospace == 0 {
			if prose == 0 {
				text = p.Box
			}
			text, prose = text.Union(p.Box), prose+1
			if startsLower(p.words[0].text) {
				wrapped++
			}
		}
	}
	numbers = slices.DeleteFunc(numbers, func(p *phrase) bool { return p.Right > text.Left })
	// The rows of a table and the items of a list are numbered too, but do not start in the middle of sentences.
	if len(numbers) < fewest || 3*wrapped < len(numbers) {
		return phrases
	}
	slices.SortFunc(numbers, func(a, b *phrase) int { return ascending(a.base, b.base) })
	first, _ := leadingNumber(numbers[0].words[0].text)
	end, _ := leadingNumber(last(numbers).words[0].text)
	if end-first != len(numbers)-1 || prose > 3*len(numbers)/2 {
		return phrases
	}
	return slices.DeleteFunc(phrases, func(p *phrase) bool {
		return p.Right <= text.Left && slices.Contains(numbers, p)
	})
}
