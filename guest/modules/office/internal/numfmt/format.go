// Package numfmt shows a cell's value as Excel does under a number format: call [Parse], then [Format.Number].
// Where Excel follows the reader's own locale, dates are ISO 8601 and names are English.
//
// The library xuri/nfp could replace only the tokenizer here, and needs as many lines to adapt. Its version 0.0.1
// misreads `0.0,,` and a quoted ";".
package numfmt

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"airlock/guest/internal/prose"
)

// Format is a parsed format code.
type Format struct {
	numbers []section
	// text is the section for cells of text, if there is one.
	text      *section
	isGeneral bool
}

// section is the part of a code between semicolons.
type section struct {
	tokens []token
	isDate bool
	// A section with a comparison serves only the values for which it holds against bound.
	comparison string
	bound      float64
}

// token is one of a code's signs, or a literal if it has no kind.
type token struct {
	// kind is a digit's place (0 # ?), one of . , % / @, a date's letter (y m d h s), or one of the constants below.
	kind byte
	text string
}

const (
	general  = 'G'
	exponent = 'E'
	minute   = 'n'
	elapsed  = '['
	meridiem = 'A'
	era      = 'g'
	weekday  = 'a' // in Chinese
)

// Parse accepts any code.
func Parse(code string) *Format {
	const longest = 255 // as in Excel
	if code == "" || utf8.RuneCountInString(code) > longest {
		code = "General"
	}
	switch lower := strings.ToLower(code); {
	case strings.HasPrefix(lower, "[$-f800]"), strings.HasPrefix(lower, "[$-x-sysdate]"):
		code = "dddd, mmmm d, yyyy"
	case strings.HasPrefix(lower, "[$-f400]"), strings.HasPrefix(lower, "[$-x-systime]"):
		code = "h:mm:ss"
	}
	sections := []section{{}}
	for code != "" {
		if code[0] == ';' {
			sections, code = append(sections, section{}), code[1:]
			continue
		}
		code = code[sections[len(sections)-1].read(code):]
	}
	f := &Format{isGeneral: len(sections) == 1 && len(sections[0].tokens) == 1 && sections[0].has(general)}
	for i := range sections {
		s := &sections[i]
		s.westernYears()
		s.findMinutes()
		if s.has('@') || i == 3 {
			f.text = s
		} else {
			f.numbers = append(f.numbers, *s)
		}
	}
	return f
}

// read takes the next token of code, and returns its length.
func (s *section) read(code string) int {
	_, size := utf8.DecodeRuneInString(code)
	_, nextSize := utf8.DecodeRuneInString(code[size:])
	startsWith := func(word string) bool { return len(code) >= len(word) && strings.EqualFold(code[:len(word)], word) }
	add := func(kind byte, length int) int {
		s.tokens = append(s.tokens, token{kind, code[:length]})
		return length
	}
	for _, word := range []string{"AM/PM", "A/P", "上午/下午"} {
		if startsWith(word) {
			s.isDate = true
			return add(meridiem, len(word))
		}
	}
	switch c := code[0]; {
	case c == '"':
		quoted, _, _ := strings.Cut(code[1:], `"`)
		s.literal(quoted)
		return min(len(quoted)+2, len(code))
	case c == '[':
		inside, _, _ := strings.Cut(code[1:], "]")
		s.bracket(inside)
		return min(len(inside)+2, len(code))
	case c == '\\':
		s.literal(code[1 : 1+nextSize])
		return 1 + nextSize
	case c == '_', c == '*': // padding
		return 1 + nextSize
	case startsWith("General"):
		return add(general, len("General"))
	case startsWith("E+"), startsWith("E-"):
		return add(exponent, 2)
	case strings.IndexByte("0#?.,%/@", c) >= 0:
		return add(c, 1)
	case strings.IndexByte("gebGEB", c) >= 0:
		return add(era, 1)
	case strings.IndexByte("ymdhsYMDHS", c) >= 0, startsWith("aaa"):
		s.isDate = true
		return add(c|0x20, len(code)-len(strings.TrimLeft(code, string([]byte{c | 0x20, c &^ 0x20}))))
	}
	return add(0, size)
}

func (s *section) literal(text string) { s.tokens = append(s.tokens, token{text: text}) }

// bracket reads a currency, a comparison or an elapsed time. Colours and locales change no text here.
func (s *section) bracket(inside string) {
	lower, number := strings.ToLower(inside), strings.TrimLeft(inside, "<>=")
	switch {
	case inside == "":
	case inside[0] == '$':
		currency, _, _ := strings.Cut(inside[1:], "-")
		s.literal(currency)
	case number != inside:
		s.comparison = inside[:len(inside)-len(number)]
		s.bound, _ = strconv.ParseFloat(strings.TrimSpace(number), 64) // zero if it is no number
	case strings.IndexByte("hms", lower[0]) >= 0 && strings.Trim(lower, lower[:1]) == "":
		s.isDate = true
		s.tokens = append(s.tokens, token{elapsed, lower})
	}
}

func (s *section) has(kind byte) bool { return indexOf(s.tokens, kind) >= 0 }

func indexOf(tokens []token, kind byte) int {
	for i := range tokens {
		if tokens[i].kind == kind {
			return i
		}
	}
	return -1
}

func (s *section) holds(value float64) bool {
	return strings.Contains(s.comparison, "<") && value < s.bound ||
		strings.Contains(s.comparison, ">") && value > s.bound ||
		strings.Contains(s.comparison, "=") && value == s.bound
}

// choose returns the section for value, and whether that section shows by itself that value is negative.
func (f *Format) choose(value float64) (_ *section, signed bool) {
	sections := f.numbers
	if sections[0].comparison == "" && (len(sections) == 1 || sections[1].comparison == "") {
		switch {
		case value < 0 && len(sections) > 1:
			return &sections[1], true
		case value == 0 && len(sections) > 2:
			return &sections[2], false
		}
		return &sections[0], false
	}
	for i := range sections {
		switch s := &sections[i]; {
		case s.comparison != "":
			if s.holds(value) {
				return s, s.bound <= 0 && !strings.Contains(s.comparison, ">")
			}
		case i == 0:
			if value > 0 {
				return s, false
			}
		case i == 1 && len(sections) > 2:
			if value < 0 {
				return s, true
			}
		default:
			return s, false
		}
	}
	return nil, false
}

// ShowsAsWritten reports whether the format leaves this number, in the digits of a workbook's XML, as it is.
// That saves parsing and formatting most cells of an export.
func (f *Format) ShowsAsWritten(digits string) bool {
	const longest = 10 // so that it is neither rounded nor small enough for an exponent
	if !f.isGeneral || digits == "" || len(digits) > longest {
		return false
	}
	whole, fraction, hasPoint := strings.Cut(digits, ".")
	isPadded := len(whole) > 1 && whole[0] == '0' || strings.HasSuffix(fraction, "0")
	return !isPadded && prose.IsDigits(whole) && (!hasPoint || prose.IsDigits(fraction))
}

// IsDate reports whether the format shows a date or a time.
func (f *Format) IsDate() bool { return len(f.numbers) > 0 && f.numbers[0].isDate }

// Number shows a number. from1904 says that the workbook counts its days from that year.
// Where Excel would show only #####, this gives the plain number.
func (f *Format) Number(value float64, from1904 bool) string {
	if len(f.numbers) == 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return plain(value)
	}
	s, signed := f.choose(value)
	if s != nil && s.has('y') && value < 0 && value >= firstDay && !from1904 {
		return strings.TrimSpace(s.date(value, false)) // other programs than Excel count back from 1900
	}
	if s == nil || s.isDate && (math.Abs(value) >= afterLastDay || value < 0 && !s.has(elapsed) && !from1904) {
		return plain(value)
	}
	var text string
	if s.isDate {
		text = s.date(math.Abs(value), from1904)
	} else {
		text = s.number(math.Abs(value))
	}
	text = strings.TrimSpace(text)
	if value < 0 && !signed && strings.ContainsAny(text, "123456789") {
		return "-" + text
	}
	return text
}

// Text shows a cell of text.
func (f *Format) Text(value string) string {
	if f.text == nil || !f.text.has('@') {
		return value
	}
	var text strings.Builder
	for _, t := range f.text.tokens {
		if t.kind == '@' {
			t.text = value
		}
		text.WriteString(t.text)
	}
	return text.String()
}
