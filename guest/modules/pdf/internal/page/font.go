package page

import "strings"

// StyleOf gives the traits of a font, from its name and the flags of its descriptor. Few files set the flags.
func StyleOf(name string, flags int32) Style {
	const fixedPitch, italic, forceBold = 1 << 0, 1 << 6, 1 << 18
	if _, own, isSubset := strings.Cut(name, "+"); isSubset {
		name = own
	}
	name = strings.ToLower(name)
	flags = max(flags, 0)
	var style Style
	isTeXBold := hasAny(name, "cmbx", "cmb1", "ssbx", "sfbx", "sfsx", "libertinetb", "biolinumtb")
	if flags&forceBold != 0 || isTeXBold ||
		hasAny(name, "bold", "black", "heavy", "demi", "-medi ", "-mediital", "-bd", ".b ") {
		style |= Bold
	}
	if flags&italic != 0 || hasAny(name, "ital", "obli", "cmti", "cmsl", "sfti") {
		style |= Italic
	}
	isTypewriter := hasAny(name, "mono", "courier", "consol", "menlo", "typewriter", "monl", "cmtt", "sltt",
		"sftt", "txtt", "t1xtt")
	if flags&fixedPitch != 0 || isTypewriter && !strings.Contains(name, "monotype") {
		style |= Monospace
	}
	if hasAny(name, "wingdings ", "wingdings-") {
		style = Wingdings
	}
	return style
}

// hasAny reports whether name holds one of the parts. A space in a part stands for the name's end.
func hasAny(name string, parts ...string) bool {
	name += " "
	for _, part := range parts {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}
