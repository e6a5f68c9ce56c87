// Package tex writes a formula as TeX. A reader of MathML or of Office's notation walks its own tree, and calls
// a [Writer] for each thing that it finds. Signs stay Unicode, so that they can be searched for.
package tex

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// What [Writer.Separator] puts between the rows of a matrix or the lines of a formula, and between a row's cells.
const (
	NextRow  = ` \\ `
	NextCell = " & "
)

// Writer appends TeX to Out.
type Writer struct{ Out []byte }

// Part writes one part of a formula, such as a numerator, to the same [Writer]. It may write nothing.
type Part func()

// Text writes letters, digits and signs, and escapes those that TeX would read as markup.
func (w *Writer) Text(text string) {
	for _, c := range text {
		switch c {
		case '{', '}', '%', '#', '&', '_', '$':
			w.Out = append(w.Out, '\\', byte(c))
		case '\\':
			w.write(`\backslash `)
		case '^':
			w.write(`\^{}`)
		case '~':
			w.write(`\sim `)
		case '\u2061', '\u2062', '\u2063', '\u2064': // invisible operators, as between "sin" and "x"
			w.write(" ")
		default:
			w.Out = utf8.AppendRune(w.Out, c)
		}
	}
}

// Separator writes [NextRow] or [NextCell].
func (w *Writer) Separator(separator string) { w.write(separator) }

// Fraction writes one. Without a bar, it is the inside of a binomial coefficient.
func (w *Writer) Fraction(above, below Part, hasBar bool) {
	if hasBar {
		w.enclose(`\frac{`, above, "}")
		w.enclose("{", below, "}")
		return
	}
	w.enclose("{", above, ` \atop `)
	w.enclose("", below, "}")
}

// Root writes a root. index is nil, or writes nothing, for a square root.
func (w *Writer) Root(index, base Part) {
	w.write(`\sqrt`)
	w.encloseIfAny("[", index, "]")
	w.enclose("{", base, "}")
}

// Scripts writes a base with what stands below and above it. Either may be nil.
func (w *Writer) Scripts(base, below, above Part) {
	start := len(w.Out)
	w.enclose("{", base, "}")
	if isOneSymbol(w.Out[start+1 : len(w.Out)-1]) {
		w.Out = slices.Delete(w.Out[:len(w.Out)-1], start, start+1)
	}
	w.encloseIfAny("_{", below, "}")
	w.encloseIfAny("^{", above, "}")
}

// isOneSymbol reports whether text is one character or a short number, which needs no braces.
func isOneSymbol(text []byte) bool {
	const longest = 8
	return 0 < len(text) && len(text) <= longest &&
		(utf8.RuneCount(text) == 1 || len(bytes.Trim(text, "0123456789")) == 0)
}

// accents are TeX's commands for the combining marks that have one.
var accents = map[string]string{
	"\u0302": `\hat`, "\u0303": `\tilde`, "\u0304": `\bar`, "\u0305": `\overline`, "\u0307": `\dot`,
	"\u0308": `\ddot`, "\u0332": `\underline`, "\u20d7": `\vec`,
}

// Accent writes a base with a combining mark.
func (w *Writer) Accent(mark string, base Part) {
	if command, known := accents[mark]; known {
		w.write(command)
	} else {
		w.enclose(`\overset{`, func() { w.Text(mark) }, "}")
	}
	w.enclose("{", base, "}")
}

// Matrix writes rows of cells, with no brackets.
func (w *Writer) Matrix(rows Part) { w.enclose(`\begin{matrix}`, rows, `\end{matrix}`) }

func (w *Writer) write(markup string) { w.Out = append(w.Out, markup...) }

func (w *Writer) enclose(before string, part Part, after string) {
	w.write(before)
	part()
	w.write(after)
}

func (w *Writer) encloseIfAny(before string, part Part, after string) {
	if part == nil {
		return
	}
	start := len(w.Out)
	w.enclose(before, part, after)
	if len(w.Out) == start+len(before)+len(after) {
		w.Out = w.Out[:start]
	}
}
