package tex

import (
	"slices"
	"strings"
)

// Command changes how a part of a formula is read.
type Command string

// The commands of [Writer.Apply].
const (
	Words        Command = `\text`
	Bold         Command = `\mathbf`
	DoubleStruck Command = `\mathbb`
	Script       Command = `\mathcal`
	Fraktur      Command = `\mathfrak`
	Boxed        Command = `\boxed`
	Cancelled    Command = `\cancel`
)

// Apply writes a part under a command, or as it is for "".
func (w *Writer) Apply(command Command, part Part) {
	if command == "" {
		part()
		return
	}
	w.encloseIfAny(string(command)+"{", part, "}")
}

// Stretched writes a base with a brace or an arrow that runs along it.
func (w *Writer) Stretched(sign string, isAbove bool, base Part) {
	switch {
	case sign == "⏞":
		w.write(`\overbrace`)
	case sign == "⏟":
		w.write(`\underbrace`)
	case isAbove:
		w.enclose(`\overset{`, func() { w.Text(sign) }, "}")
	default:
		w.enclose(`\underset{`, func() { w.Text(sign) }, "}")
	}
	w.enclose("{", base, "}")
}

// Binomial writes a binomial coefficient with its brackets.
func (w *Writer) Binomial(above, below Part) {
	w.enclose(`\binom{`, above, "}")
	w.enclose("{", below, "}")
}

// IsName reports whether text is several Latin letters, which TeX would read as a product.
func IsName(text string) bool {
	return len(text) > 1 && !strings.ContainsFunc(text, func(c rune) bool { return c|0x20 < 'a' || c|0x20 > 'z' })
}

// functions are those that have a command of their own.
var functions = strings.Fields("arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd inf ker lg lim ln " +
	"log max min sec sin sinh sup tan tanh")

// Function writes the name of a function, for which [IsName] holds. A letter must not follow it at once.
func (w *Writer) Function(name string) {
	if slices.Contains(functions, name) {
		w.write(`\` + name)
	} else {
		w.write(`\operatorname{` + name + "}")
	}
}
