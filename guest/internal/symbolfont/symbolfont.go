// Package symbolfont reads the fonts Symbol and Wingdings, whose signs a document saves by their place in the font.
package symbolfont

import "strings"

// Symbol returns the character at a place in the font Symbol, or zero if it is not among the common ones.
func Symbol(place byte) rune {
	return lookup(place,
		"abgdezhqiklmnxoprstufcywDSWPF\xA3\xB3\xB1\xB4\xB8\xB9\xBB\xB0\xAE\xAC\xA5\xB7\xD6-+=<>",
		"αβγδεζηθικλμνξοπρστυφχψωΔΣΩΠΦ≤≥±×÷≠≈°→←∞•√−+=<>")
}

// Wingdings returns the nearest character to a common sign of the font Wingdings, or zero.
func Wingdings(place byte) rune {
	return lookup(place, "\xFC\xFB\xFE\xFDx\xA8oq\xE0\xE8\xDF\xA7\x9F\xD8lnuvw", "✓✗☑☒☒☐☐☐→→←••••••••")
}

func lookup(place byte, places, signs string) rune {
	if at := strings.IndexByte(places, place); at >= 0 {
		return []rune(signs)[at]
	}
	return 0
}
