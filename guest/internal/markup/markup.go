// Package markup says what an element's style and class tell of whether it shows, where no style sheet is read. It is
// apart from package page so that the fast scanner of package markdown can ask the same questions.
package markup

import (
	"strings"
	"unicode"
)

// Style is what an inline style says.
type Style struct{ Hidden, Block, Unselectable bool }

// ReadStyle reads a style attribute. The last declaration of a property wins.
func ReadStyle(text string) (style Style) {
	var undisplayed, invisible bool
	for text != "" {
		var declaration string
		declaration, text, _ = strings.Cut(text, ";")
		declaration = strings.TrimSpace(declaration)
		if declaration == "" || strings.IndexByte("dvu", declaration[0]|0x20) < 0 {
			continue // most declarations, at little cost
		}
		property, value, _ := strings.Cut(strings.ToLower(declaration), ":")
		value = strings.TrimSpace(value)
		switch strings.TrimSpace(property) {
		case "display":
			undisplayed = strings.HasPrefix(value, "none")
			style.Block = strings.HasPrefix(value, "block") || strings.HasPrefix(value, "flex")
		case "visibility":
			invisible = strings.HasPrefix(value, "hidden") || strings.HasPrefix(value, "collapse")
		case "user-select":
			style.Unselectable = strings.HasPrefix(value, "none")
		}
	}
	style.Hidden = undisplayed || invisible
	return style
}

// AttributeHides reports whether a hidden attribute with this value hides its element for good.
func AttributeHides(value string) bool { return !strings.EqualFold(value, "until-found") }

// Audience is whom a span is meant for.
type Audience int

// A span for ScreenReaders is read as a word of its own, unless it stands beside an aria-hidden element that
// [HasWords]: then it only says the same again.
const (
	Everyone Audience = iota
	ScreenReaders
	Nobody
)

// AudienceOf judges a span by the class names that common style sheets share. A class such as "hidden" counts only in
// a table's cell, where it holds a sort key; elsewhere it may hold the rest of a text.
func AudienceOf(classes string, inCell bool) (audience Audience) {
	for classes != "" {
		var class string
		class, classes, _ = strings.Cut(classes, " ")
		switch class {
		case "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "tw-sr-only":
			return ScreenReaders
		case "hidden", "d-none", "is-hidden", "tw-hidden":
			if inCell {
				audience = Nobody
			}
		default:
			// It may show on a wide screen, as with d-md-inline and md:inline.
			inCell = inCell && !strings.HasPrefix(class, "d-") && !strings.Contains(class, ":")
		}
	}
	if !inCell {
		return Everyone
	}
	return audience
}

// HasWords tells text from a sign such as × or an icon's glyph.
func HasWords(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}
