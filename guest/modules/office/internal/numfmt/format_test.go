package numfmt

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
)

func TestNumbersAreShownAsInExcel(t *testing.T) {
	const accounting = `_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)`
	for _, c := range []struct {
		code  string
		value float64
		want  string
	}{
		{"", 0.30000000000000004, "0.3"},
		{"General", 123456789012345, "123456789012345"},
		{"General", -1.5e21, "-1.5E+21"},
		{"General", 1.25e-10, "1.25E-10"},
		{`General" kg"`, -2.5, "-2.5 kg"},
		{"@", 12, "12"},
		{"0.00", 2.675, "2.68"},
		{"0.00", 999.995, "1000.00"},
		{"0.00", -0.004, "0.00"},
		{"0", 0.5, "1"},
		{"#.##", 0.5, ".5"},
		{"0.0#", 3, "3.0"},
		{"00000", 501, "00501"},
		{"(###) ###-####", 5551234567, "(555) 123-4567"},
		{"#,##0", -1234567.8, "-1,234,568"},
		{`#,##0,"K"`, 1234567, "1,235K"},
		{`0.0,,"M"`, 1250000, "1.3M"},
		{"0.0%", 0.0715, "7.2%"},
		{`0"%"`, 7, "7%"},
		{"0.00E+00", 0.000012345, "1.23E-05"},
		{"0.00E+00", 9999, "1.00E+04"},
		{"0.00E+00", 0, "0.00E+00"},
		{"##0.0E+0", 45672, "45.7E+3"},
		{"# ?/?", 2.675, "2 2/3"},
		{"# ??/??", -0.3, "-3/10"},
		{"# ?/4", 1.99, "2"},
		{"?/8", 1.5, "12/8"},
		{"[$€-407]#,##0.00", -80, "-€80.00"},
		{`#,##0\ [$kr-41D]`, 1200, "1,200 kr"},
		{accounting, -1234.5, "$(1,234.50)"},
		{accounting, 0, "$-"},
		{`0;[Red]\-0;"a;b"`, -3, "-3"},
		{`0;[Red]\-0;"a;b"`, 0, "a;b"},
		{`[>=1000]0,"k";[<0]"minus "0;0.0`, 2500, "3k"},
		{`[>=1000]0,"k";[<0]"minus "0;0.0`, -2, "minus 2"},
		{`[>=1000]0,"k";0.0`, -2, "-2.0"},
		{";;;", 5, ""},
		{Builtin(14), 45672, "2025-01-15"},
		{Builtin(31), 45672, "2025-01-15"},
		{Builtin(22), 45672.999999999, "2025-01-16 0:00"},
		{"dddd, mmmm d, yyyy", 45672, "Wednesday, January 15, 2025"},
		{"[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", 45662, "Sunday, January 5, 2025"},
		{`DD.MM.YY;@`, 45672, "15.01.25"},
		{`yyyy"年"m"月"d"日" aaaa`, 45672, "2025年1月15日 星期三"},
		{`[$-411]ggge"年"m"月"`, 45672, "2025年1月"},
		{"m/d/yy h:mm AM/PM", 45672.0208333333, "1/15/25 12:30 AM"},
		{"hh:mm:ss", 0.60451, "14:30:30"},
		{"mm:ss.00", 0.004, "05:45.60"},
		{"[h]:mm", 1.5, "36:00"},
		{"yyyy-mm-dd", 59, "1900-02-28"},
		{"yyyy-mm-dd", 60, "1900-02-29"},
		{"yyyy-mm-dd", 61, "1900-03-01"},
		{"h:mm", -1, "-1"}, {"yyyy-mm-dd", -18259, "1850-01-02"},
		{"yyyy-mm-dd", 3e6, "3000000"},
	} {
		if got := Parse(c.code).Number(c.value, false); got != c.want {
			t.Errorf("%v as %s: %q, want %q", c.value, c.code, got, c.want)
		}
	}
	if got := Parse("yyyy-mm-dd").Number(0, true); got != "1904-01-01" {
		t.Errorf("the first day of a workbook from 1904 is %s", got)
	}
	if got := Parse(`0;0;0;"No. "@`).Text("7a"); got != "No. 7a" {
		t.Errorf("text is shown as %q", got)
	}
}

func TestTheShortWayGivesTheSameDigits(t *testing.T) {
	general := Parse("")
	if !general.ShowsAsWritten("12.5") || Parse("0").ShowsAsWritten("12.5") {
		t.Error("it is not taken, or taken for a format that rounds")
	}
	testkit.Check(t, func(t *rapid.T) {
		digits := rapid.StringMatching(`[0019]{0,6}\.?[0019]{0,9}`).Draw(t, "digits")
		if value, _ := strconv.ParseFloat(digits, 64); general.ShowsAsWritten(digits) && general.Number(value, false) != digits {
			t.Fatal(general.Number(value, false))
		}
	})
}

func TestAnyCodeShowsAnyNumberBriefly(t *testing.T) {
	signs := strings.Fields(`0 # ? . , % / @ ; " \ _ * [ ] [h] [<5] [$€-1] E+ e g y m d h s AM/PM A/P aaa General 8 年 上午/下午`)
	testkit.Check(t, func(t *rapid.T) {
		for range 50 {
			code := strings.Join(rapid.SliceOfN(rapid.SampledFrom(signs), 0, 10).Draw(t, "code"), "")
			if shown := Parse(code).Number(rapid.Float64().Draw(t, "value"), false); len(shown) > 1000 {
				t.Fatalf("%d bytes", len(shown))
			}
		}
	})
}
