package numfmt

import (
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	// firstDay and afterLastDay are the serials of 1 January in the years 1 and 10000.
	firstDay      = -693_593
	afterLastDay  = 2_958_466
	secondsPerDay = 86_400
	// daysTo1904 is the serial of 1 January 1904.
	daysTo1904 = 1462
)

// findMinutes marks each m or mm that follows hours or precedes seconds.
func (s *section) findMinutes() {
	var previous *token
	for i := range s.tokens {
		t := &s.tokens[i]
		if t.kind == 0 || strings.IndexByte("ymdhs[", t.kind) < 0 {
			continue
		}
		if previous != nil && t.kind == 'm' && len(t.text) <= 2 && previous.text[0]|0x20 == 'h' {
			t.kind = minute
		}
		if previous != nil && previous.kind == 'm' && len(previous.text) <= 2 && t.text[0]|0x20 == 's' {
			previous.kind = minute
		}
		previous = t
	}
}

// westernYears shows the year of a Japanese era (g, e) or of the Buddhist calendar (b) as the Western one.
func (s *section) westernYears() {
	previous := ""
	for i := range s.tokens {
		t := &s.tokens[i]
		if t.kind != era {
			previous = ""
			continue
		}
		letter := strings.ToLower(t.text)
		switch {
		case !s.isDate:
			t.kind = 0
		case letter == "g", letter == previous:
			*t = token{}
		default:
			*t = token{'y', "yyyy"}
		}
		previous = letter
	}
}

// moment is a serial number taken apart.
type moment struct {
	year, day int
	month     time.Month
	weekday   time.Weekday
	// seconds counts from the serial zero.
	seconds int64
}

func toMoment(seconds int64, from1904 bool) moment {
	days := int(math.Floor(float64(seconds) / secondsPerDay))
	if days < 0 {
		seconds -= int64(days) * secondsPerDay
	}
	if from1904 {
		days += daysTo1904
	}
	date := time.Date(1899, time.December, 30+days, 0, 0, 0, 0, time.UTC)
	m := moment{weekday: date.Weekday(), seconds: seconds}
	// Excel counts a 0 January and a 29 February in 1900.
	switch {
	case 0 <= days && days <= 31:
		m.year, m.month, m.day = 1900, time.January, days
	case 0 <= days && days <= 60:
		m.year, m.month, m.day = 1900, time.February, days-31
	default:
		m.year, m.month, m.day = date.Date()
	}
	return m
}

// Serial returns the number under which a workbook keeps a date.
func Serial(date time.Time, from1904 bool) float64 {
	const daysTo1970 = 25_569
	serial := float64(date.UnixMilli())/1000/secondsPerDay + daysTo1970
	if from1904 {
		return serial - daysTo1904
	}
	if 2 <= serial && serial < 61 { // before Excel's 29 February 1900
		serial--
	}
	return serial
}

func (s *section) date(value float64, from1904 bool) string {
	places := min(countPlaces(s.tokens), 3) // of a second
	unit := int64(math.Pow10(places))
	ticks := int64(math.Round(value * secondsPerDay * float64(unit)))
	m, fraction := toMoment(ticks/unit, from1904), padded(max(ticks%unit, 0), places)
	twelveHours := s.has(meridiem)
	var text strings.Builder
	for _, t := range s.tokens {
		if isPlace(t) && fraction != "" {
			t.text, fraction = fraction[:1], fraction[1:]
		}
		text.WriteString(m.show(t, twelveHours))
	}
	return text.String()
}

func (m moment) show(t token, twelveHours bool) string {
	width, hour := len(t.text), m.seconds/3600%24
	switch t.kind {
	case 'y':
		if width <= 2 {
			return padded(int64(m.year%100), 2)
		}
		return strconv.Itoa(m.year)
	case 'm':
		if width == 5 {
			return m.month.String()[:1]
		}
		return numberOrName(int(m.month), m.month.String(), width)
	case 'd':
		return numberOrName(m.day, m.weekday.String(), width)
	case weekday:
		name := string([]rune("日一二三四五六")[m.weekday])
		if width > 3 {
			return "星期" + name
		}
		return name
	case 'h':
		if twelveHours {
			hour = (hour+11)%12 + 1
		}
		return padded(hour, min(width, 2))
	case minute:
		return padded(m.seconds/60%60, width)
	case 's':
		return padded(m.seconds%60, min(width, 2))
	case elapsed:
		return padded(m.seconds/[]int64{3600, 60, 1}[strings.IndexByte("hms", t.text[0])], width)
	case meridiem:
		if width == len("AM/PM") {
			t.text = "AM/PM"
		}
		return strings.Split(t.text, "/")[hour/12]
	}
	return t.text
}

func numberOrName(number int, name string, width int) string {
	switch {
	case width <= 2:
		return padded(int64(number), width)
	case width == 3:
		return name[:3]
	}
	return name
}

func padded(number int64, width int) string {
	digits := strconv.FormatInt(number, 10)
	return strings.Repeat("0", max(width-len(digits), 0)) + digits
}
