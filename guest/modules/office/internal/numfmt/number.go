package numfmt

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/prose"
)

// decimal is a number that is not negative, to the 15 digits that Excel keeps: 0.digits times 10 to the point.
type decimal struct {
	digits string
	point  int
}

func toDecimal(value float64) decimal {
	if value == 0 {
		return decimal{}
	}
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(value, 'e', 14, 64), "e")
	point, _ := strconv.Atoi(power)
	return decimal{strings.TrimRight(mantissa[:1]+mantissa[2:], "0"), point + 1}
}

// round takes halves up, as they are written: 2.675 gives 2.68, though its binary form is a little less.
func (d decimal) round(places int) decimal {
	keep := d.point + places
	switch {
	case keep >= len(d.digits):
		return d
	case keep < 0:
		return decimal{}
	case d.digits[keep] < '5':
		return decimal{strings.TrimRight(d.digits[:keep], "0"), d.point}
	}
	kept := strings.TrimRight(d.digits[:keep], "9")
	if kept == "" {
		return decimal{"1", d.point + 1}
	}
	last := len(kept) - 1
	return decimal{kept[:last] + string(kept[last]+1), d.point}
}

// parts returns the digits before and after the point, without zeros at their outer ends.
func (d decimal) parts() (whole, fraction string) {
	switch {
	case d.digits == "":
		return "", ""
	case d.point <= 0:
		return "", strings.Repeat("0", -d.point) + d.digits
	case d.point >= len(d.digits):
		return d.digits + strings.Repeat("0", d.point-len(d.digits)), ""
	}
	return d.digits[:d.point], d.digits[d.point:]
}

// plain is the format General. Excel cuts it to the column's width; this keeps all 15 digits.
func plain(value float64) string {
	size := math.Abs(value)
	if size < 1e15 && value == math.Trunc(value) {
		return strconv.FormatInt(int64(value), 10)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64)
	if size >= 1e15 || size < 1e-9 {
		return strconv.FormatFloat(rounded, 'E', -1, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func isPlace(t token) bool { return t.kind == '0' || t.kind == '#' || t.kind == '?' }

func countPlaces(tokens []token) (count int) {
	for _, t := range tokens {
		if isPlace(t) {
			count++
		}
	}
	return count
}

func (s *section) number(value float64) string {
	tokens := s.tokens
	if at := indexOf(tokens, general); at >= 0 {
		return literals(tokens[:at]) + plain(value) + literals(tokens[at+1:])
	}
	if !slices.ContainsFunc(tokens, isPlace) {
		return literals(tokens)
	}
	if at := indexOf(tokens, '/'); at > 0 && isPlace(tokens[at-1]) && value < 1e15 {
		if text, isFraction := fraction(tokens[:at], tokens[at+1:], value); isFraction {
			return text
		}
	}
	d := toDecimal(value)
	power, grouped := scale(tokens)
	d.point += power
	if at := indexOf(tokens, exponent); at >= 0 {
		return scientific(tokens[:at], tokens[at].text, tokens[at+1:], d)
	}
	return fixed(tokens, d, grouped)
}

// scale reads the percent signs, and the commas: one between places groups thousands, and one after them divides.
func scale(tokens []token) (power int, grouped bool) {
	afterPlace, commas := false, 0
	for _, t := range tokens {
		switch {
		case t.kind == ',' && afterPlace:
			commas++
			continue
		case isPlace(t):
			grouped = grouped || commas > 0
		case t.kind == '%':
			power += 2 - 3*commas
		default:
			power -= 3 * commas
		}
		afterPlace, commas = isPlace(t), 0
	}
	return power - 3*commas, grouped
}

func literals(tokens []token) string {
	var text strings.Builder
	for _, t := range tokens {
		text.WriteString(t.text)
	}
	return text.String()
}

func splitAtPoint(tokens []token) (before, from []token) {
	if at := indexOf(tokens, '.'); at >= 0 {
		return tokens[:at], tokens[at:]
	}
	return tokens, nil
}

func fixed(tokens []token, d decimal, grouped bool) string {
	before, after := splitAtPoint(tokens)
	whole, fraction := d.round(countPlaces(after)).parts()
	var text strings.Builder
	text.WriteString(fillWhole(before, whole, grouped))
	for _, t := range after {
		switch {
		case isPlace(t) && fraction != "":
			text.WriteByte(fraction[0])
			fraction = fraction[1:]
		case t.kind == '0', !isPlace(t) && t.kind != ',':
			text.WriteString(t.text)
		}
	}
	return text.String()
}

// fillWhole puts digits into the places of tokens from the right. The first place takes all that are left.
func fillWhole(tokens []token, digits string, grouped bool) string {
	if zero := indexOf(tokens, '0'); zero >= 0 {
		digits = strings.Repeat("0", max(countPlaces(tokens[zero:])-len(digits), 0)) + digits
	}
	var text strings.Builder
	writeUntil := func(left int) {
		for ; len(digits) > left; digits = digits[1:] {
			text.WriteByte(digits[0])
			if grouped && len(digits) > 1 && len(digits)%3 == 1 {
				text.WriteByte(',')
			}
		}
	}
	places := countPlaces(tokens)
	for _, t := range tokens {
		switch {
		case isPlace(t):
			places--
			writeUntil(places)
		case t.kind != ',':
			text.WriteString(t.text)
		}
	}
	writeUntil(0)
	return text.String()
}

func scientific(mantissa []token, mark string, powerPlaces []token, d decimal) string {
	before, after := splitAtPoint(mantissa)
	width, power := countPlaces(before), 0
	for range 2 { // rounding may carry into another digit
		if d.digits == "" {
			break
		}
		d.point += power
		power = d.point - width
		if width > 1 { // engineers' form: the power is a multiple of the width
			power = int(math.Floor(float64(d.point-1)/float64(width))) * width
		}
		d.point -= power
		d = d.round(countPlaces(after))
	}
	sign := strings.TrimSuffix(mark[1:], "-")
	if power < 0 {
		sign, power = "-", -power
	}
	return fixed(mantissa, d, false) + mark[:1] + sign + fillWhole(powerPlaces, strconv.Itoa(power), false)
}

// fraction shows value under a code such as "# ??/??" or "?/8", given the tokens on each side of its slash.
func fraction(above, below []token, value float64) (text string, isFraction bool) {
	end := 0
	for end < len(below) && (isPlace(below[end]) || len(below[end].text) == 1 && prose.IsDigits(below[end].text)) {
		end++
	}
	if end == 0 {
		return "", false
	}
	for len(above) > 0 && isPlace(above[len(above)-1]) {
		above = above[:len(above)-1]
	}
	denominator, _ := strconv.ParseFloat(literals(below[:end]), 64)
	if denominator == 0 {
		denominator = nearestDenominator(value, math.Pow10(min(end, 4))-1)
	}
	numerator, whole := math.Round(value*denominator), 0.0
	hasWhole := countPlaces(above) > 0
	if hasWhole {
		whole, numerator = math.Floor(numerator/denominator), math.Mod(numerator, denominator)
	}
	digits, _ := toDecimal(whole).parts()
	if hasWhole && numerator == 0 {
		return strings.TrimSpace(fillWhole(above, plain(whole), false)) + literals(below[end:]), true
	}
	return fillWhole(above, digits, false) + plain(numerator) + "/" + plain(denominator) + literals(below[end:]), true
}

func nearestDenominator(value, largest float64) float64 {
	best, bestError := 1.0, math.Inf(1)
	for denominator := 1.0; denominator <= largest && bestError > 0; denominator++ {
		if e := math.Abs(math.Round(value*denominator)/denominator - value); e < bestError {
			best, bestError = denominator, e
		}
	}
	return best
}
