package office

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"airlock/guest/internal/prose"
	"airlock/guest/modules/office/internal/numfmt"
	"airlock/guest/modules/office/internal/office/sheet"
)

type cellStyle struct {
	format       *numfmt.Format
	bold, struck bool
}

// cellStyles are a workbook's, by the number that a cell has.
type cellStyles struct {
	all []cellStyle
	// codes are those of the formats that the workbook defines.
	codes   map[int]string
	formats map[int]*numfmt.Format
}

var (
	generalFormat  = numfmt.Parse("")
	dateFormat     = numfmt.Parse("yyyy-mm-dd")
	momentFormat   = numfmt.Parse("yyyy-mm-dd hh:mm:ss")
	durationFormat = numfmt.Parse("[h]:mm:ss")
)

func newCellStyles(codes map[int]string) *cellStyles {
	return &cellStyles{codes: codes, formats: map[int]*numfmt.Format{}}
}

func (c *cellStyles) add(format int, bold, struck bool) {
	if c.formats[format] == nil {
		c.formats[format] = numfmt.Parse(cmp.Or(c.codes[format], numfmt.Builtin(format)))
	}
	c.all = append(c.all, cellStyle{c.formats[format], bold, struck})
}

func (c *cellStyles) at(index int) cellStyle {
	if 0 <= index && index < len(c.all) {
		return c.all[index]
	}
	return cellStyle{format: generalFormat}
}

func booleanCell(isTrue bool) sheet.Cell {
	return sheet.Cell{Text: strings.ToUpper(strconv.FormatBool(isTrue)), Kind: sheet.Number}
}

func flawedCell(text string, flaw sheet.Flaw) sheet.Cell {
	return sheet.Cell{Text: text, Kind: sheet.Number, Flaw: flaw}
}

func (s *worksheet) formulaCell(formula string) sheet.Cell {
	s.note("Some formulas were saved without a result, so they are shown as formulas.")
	return flawedCell("="+formula, sheet.NoResult)
}

const computedLinks = "Some links are computed by formulas, so their addresses are left out."

// formulaLink returns the address of a HYPERLINK formula, unless that is computed.
func (s *worksheet) formulaLink(formula string) string {
	rest, isLink := strings.CutPrefix(formula, `HYPERLINK("`)
	if target, after, _ := strings.Cut(rest, `"`); isLink && strings.IndexAny(after, ",;)") == 0 {
		return s.address(target)
	}
	if strings.Contains(formula, "HYPERLINK(") {
		s.note(computedLinks)
	}
	return ""
}

// keptDigits is how many digits of a number a spreadsheet keeps.
const keptDigits = 15

// writtenCell reads a number as XML holds it, or a date or a time in ISO 8601. shown is as for numberCell.
func (s *worksheet) writtenCell(value string, format *numfmt.Format, shown string) sheet.Cell {
	// An exporter may write a long id in full.
	isLongID := len(value) > keptDigits && prose.IsDigits(value) && strings.Trim(value[keptDigits:], "0") != ""
	if isLongID || shown == "" && len(value) != len("2025") && format.ShowsAsWritten(value) {
		return sheet.Cell{Text: value, Kind: sheet.Number}
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil {
		var own *numfmt.Format
		number, own = parseTime(value, s.from1904)
		if own == nil {
			return sheet.Cell{Text: cmp.Or(shown, value), Kind: sheet.Period}
		}
		if !format.IsDate() {
			format = own
		}
	}
	return s.numberCell(number, format, shown)
}

// numberCell takes the text that the file has saved as shown, or "".
func (s *worksheet) numberCell(number float64, format *numfmt.Format, shown string) sheet.Cell {
	cell := sheet.Cell{Text: shown, Kind: sheet.Number}
	if shown == "" {
		cell.Text = format.Number(number, s.from1904)
	}
	if format.IsDate() || len(cell.Text) == 4 && 1900 <= number && number <= 2100 {
		cell.Kind = sheet.Period
	}
	if math.Abs(number) >= math.Pow10(keptDigits) {
		cell.Flaw = sheet.DigitsLost
	}
	if !s.in.Values {
		return cell
	}
	stored := format.Stored(number, s.from1904, cell.Text)
	if stored != cell.Text && s.restated[s.at.column] == "" {
		s.restated[s.at.column] = fmt.Sprintf("%v is %s for %.40q", s.at, stored, cell.Text)
	}
	cell.Text = stored
	return cell
}

// parseTime returns the number under which a workbook keeps a date, a time of day or a duration, and a format that
// suits it. That is nil for any other text.
func parseTime(value string, from1904 bool) (float64, *numfmt.Format) {
	value = strings.TrimSuffix(value, "Z")
	if date, err := time.Parse(time.DateOnly, value); err == nil {
		return numfmt.Serial(date, from1904), dateFormat
	}
	if moment, err := time.Parse("2006-01-02T15:04:05", value); err == nil {
		return numfmt.Serial(moment, from1904), momentFormat
	}
	if clock, err := time.Parse(time.TimeOnly, strings.TrimPrefix(value, "T")); err == nil {
		return clock.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)).Hours() / 24, durationFormat
	}
	unsigned, isNegative := strings.CutPrefix(value, "-")
	period, isPeriod := strings.CutPrefix(unsigned, "P")
	inDays, inHours, _ := strings.Cut(period, "T")
	days, daysErr := strconv.Atoi(cmp.Or(strings.TrimSuffix(inDays, "D"), "0"))
	hours, hoursErr := time.ParseDuration(cmp.Or(strings.ToLower(inHours), "0"))
	if !isPeriod || period == "" || daysErr != nil || hoursErr != nil {
		return 0, nil
	}
	if isNegative {
		days, hours = -days, -hours
	}
	return float64(days) + hours.Hours()/24, durationFormat
}

// printedMargin writes a header or footer that is in Excel's codes, without the parts that number the pages.
func (s *worksheet) printedMargin(codes string) {
	var part strings.Builder
	isNumbered := false
	for codes += "&L"; codes != ""; {
		text, rest, _ := strings.Cut(codes, "&")
		part.WriteString(text)
		length := 1
		switch code := rest[:min(len(rest), 1)]; {
		case code == "&":
			part.WriteString(code)
		case code == `"`: // a font
			length = strings.Index(rest[1:], code) + 2
		case code == "K":
			length = len("KRRGGBB")
		case prose.IsDigits(code): // a size
			length = len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		case code == "P":
			isNumbered = true
		case code == "L", code == "C", code == "R":
			if !isNumbered {
				s.margin(part.String())
			}
			part.Reset()
			isNumbered = false
		}
		codes = rest[min(length, len(rest)):]
	}
}
