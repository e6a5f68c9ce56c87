package pac

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	weekdays = strings.Fields("SUN MON TUE WED THU FRI SAT")
	months   = strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")
)

// clock returns the time that a range is about, and the range's two ends. A single value is both.
func (s *Script) clock(a arguments) (now time.Time, from, to arguments) {
	now = s.now()
	if len(a) > 0 && a[len(a)-1] == "GMT" {
		now, a = now.UTC(), a[:len(a)-1]
	}
	if len(a)%2 == 1 {
		return now, a, a
	}
	return now, a[:len(a)/2], a[len(a)/2:]
}

// within includes both ends. A range that ends before it starts goes round, as from Friday to Monday.
func within(value, from, to int) bool {
	if from <= to {
		return from <= value && value <= to
	}
	return value >= from || value <= to
}

func weekdayRange(now time.Time, from, to arguments) bool {
	first, last := slices.Index(weekdays, from.at(0)), slices.Index(weekdays, to.at(0))
	return first >= 0 && last >= 0 && within(int(now.Weekday()), first, last)
}

// timeRange compares as many of the hour, the minute and the second as each end gives.
func timeRange(now time.Time, from, to arguments) bool {
	parts := []int{now.Hour(), now.Minute(), now.Second()}
	if len(from) == 0 || len(from) > len(parts) {
		return false
	}
	var value, first, last int
	for i := range from {
		start, _ := strconv.Atoi(from[i])
		end, _ := strconv.Atoi(to[i])
		value, first, last = value*60+parts[i], first*60+start, last*60+end
	}
	return within(value, first, last)
}

// dateRange compares those of the day, the month and the year that its ends give.
func dateRange(now time.Time, from, to arguments) bool {
	first, today := dateNumbers(from, now)
	last, sameParts := dateNumbers(to, now)
	if today != sameParts { // one date, such as (24, "DEC")
		date, today := dateNumbers(slices.Concat(from, to), now)
		return date == today
	}
	return len(from) > 0 && within(today, first, last)
}

// dateNumbers gives a date in the form 20261224, and the same parts of now.
func dateNumbers(date arguments, now time.Time) (given, today int) {
	for _, part := range date {
		value, err := strconv.Atoi(part)
		switch {
		case err != nil:
			given, today = given+100*(slices.Index(months, part)+1), today+100*int(now.Month())
		case value > 31:
			given, today = given+10_000*value, today+10_000*now.Year()
		default:
			given, today = given+value, today+now.Day()
		}
	}
	return given, today
}
