package numfmt

import (
	"math"
	"slices"
	"strconv"
)

// Stored gives a number for a program to use: not rounded, without currency or grouping, and a date as ISO 8601.
// A format that makes a code of it, such as 00000 or 000-0000, is part of the value, which is then as shown.
func (f *Format) Stored(value float64, from1904 bool, shown string) string {
	if len(f.numbers) == 0 {
		return shown
	}
	s := &f.numbers[0]
	if chosen, _ := f.choose(value); chosen != nil && slices.ContainsFunc(chosen.tokens, isPlace) {
		s = chosen
	}
	same, err := strconv.ParseFloat(shown, 64)
	switch {
	case s.has(elapsed):
		return shown
	case s.isDate:
		return s.iso(value).Number(value, from1904)
	case s.has('%'):
		return plain(value*100) + "%"
	case err == nil && same == value && !s.has(exponent), value == math.Trunc(value) && value >= 0 && s.isCode():
		return shown
	}
	return plain(value)
}

var (
	isoDate = Parse("yyyy-mm-dd")
	// These are without seconds, and with them.
	isoTime     = [2]*Format{Parse("hh:mm"), Parse("hh:mm:ss")}
	isoDateTime = [2]*Format{Parse("yyyy-mm-dd hh:mm"), Parse("yyyy-mm-dd hh:mm:ss")}
)

// iso returns the format that shows as much of a moment as s does, in the order that cannot be misread.
func (s *section) iso(value float64) *Format {
	seconds := 0
	if s.has('s') || int64(math.Round(value*secondsPerDay))%60 != 0 {
		seconds = 1
	}
	switch {
	case !s.has('h') && !s.has(minute) && !s.has('s'):
		return isoDate
	case value < 1:
		return isoTime[seconds]
	}
	return isoDateTime[seconds]
}

// isCode recognises a format that pads a whole number with zeros, or puts signs between its digits.
func (s *section) isCode() bool {
	if s.has('.') || s.has(',') || s.has('/') || s.has(exponent) {
		return false
	}
	zeros, groups := 0, 0
	for i, t := range s.tokens {
		if t.kind == '0' {
			zeros++
		}
		if isPlace(t) && (i == 0 || !isPlace(s.tokens[i-1])) {
			groups++
		}
	}
	return zeros > 1 || groups > 1
}
