package pac

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// These ranges keep Chromium's oddities, since that is what a script was tried in.

var (
	weekdays      = strings.Fields("SUN MON TUE WED THU FRI SAT")
	months        = strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")
	leadingDigits = regexp.MustCompile(`^\d+`)
)

// clock returns the time that a range is about, and the range's values.
func (s *Script) clock(a arguments) (now time.Time, values arguments) {
	if a.at(len(a)-1) == "GMT" {
		return s.now().UTC(), a[:len(a)-1]
	}
	return s.now(), a
}

// within includes both ends. A range that ends before it starts goes round, as from Friday to Monday.
func within[N int | int64](value, from, to N) bool {
	if from <= to {
		return from <= value && value <= to
	}
	return value >= from || value <= to
}

func weekdayRange(now time.Time, days arguments) bool {
	first := slices.Index(weekdays, days.at(0))
	last := first
	if len(days) == 2 {
		last = slices.Index(weekdays, days[1])
	}
	return first >= 0 && last >= 0 && within(int(now.Weekday()), first, last)
}

// timeRange takes one hour, or two times. Two bare hours do not go round midnight.
func (s *Script) timeRange(now time.Time, values arguments) bool {
	n := make([]int, len(values))
	for i, value := range values {
		n[i], _ = strconv.Atoi(value)
	}
	seconds := func(hour, minute, second int) int { return (hour*60+minute)*60 + second }
	switch len(n) {
	case 0:
		return false
	case 1, 2:
		return n[0] <= now.Hour() && now.Hour() <= n[len(n)-1]
	case 4:
		return within(seconds(now.Clock()), seconds(n[0], n[1], now.Second()), seconds(n[2], n[3], 59))
	case 6:
		return within(seconds(now.Clock()), seconds(n[0], n[1], n[2]), seconds(n[3], n[4], n[5]))
	}
	panic(s.vm.ToValue("timeRange takes 1, 2, 4 or 6 numbers")) // goja throws it in the script
}

// dateRange lays the first half of its values over 1 January, and the rest over 31 December.
func dateRange(now time.Time, values arguments) bool {
	if len(values) < 2 {
		return len(values) == 1 && isToday(now, values[0])
	}
	from := time.Date(now.Year(), time.January, 1, 0, 0, 0, 0, now.Location())
	to := time.Date(now.Year(), time.December, 31, 23, 59, 59, 0, now.Location())
	half := len(values) / 2
	from, to = withParts(from, values[:half]...), withParts(to, values[half:]...)
	if day, isNumber := datePart(values[0]); len(values) == 2 && isNumber && day <= 31 {
		from, to = withParts(from, months[now.Month()-1]), withParts(to, months[now.Month()-1])
	}
	return within(now.Unix(), from.Unix(), to.Unix())
}

func isToday(now time.Time, value string) bool {
	n, isNumber := datePart(value)
	if isNumber {
		return n == now.Day() || n == now.Year()
	}
	return n == int(now.Month())
}

// withParts sets each day, month or year in turn. As in JavaScript, 31 June is 1 July.
func withParts(t time.Time, values ...string) time.Time {
	for _, value := range values {
		switch n, isNumber := datePart(value); {
		case !isNumber:
			t = t.AddDate(0, n-int(t.Month()), 0)
		case n <= 31:
			t = t.AddDate(0, 0, n-t.Day())
		default:
			t = t.AddDate(n-t.Year(), 0, 0)
		}
	}
	return t
}

// datePart reads a number, or else a month's name.
func datePart(value string) (n int, isNumber bool) {
	n, err := strconv.Atoi(leadingDigits.FindString(value))
	if err != nil {
		return slices.Index(months, value) + 1, false
	}
	return n, true
}
