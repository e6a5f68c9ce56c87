package numfmt

import "testing"

func TestStoredValuesLoseNothingToTheirFormat(t *testing.T) {
	for _, c := range []struct {
		code  string
		value float64
		want  string
	}{
		{"00000", 123, "00123"}, {"000-0000", 5550100, "555-0100"}, {`"INV-"0000`, 7, "INV-0007"},
		{"[<=9999999]###-####;(###) ###-####", 2125550100, "(212) 555-0100"},
		{"0.00", 1.1, "1.10"}, {"0.00", 2.675, "2.675"}, {"0", 2.5, "2.5"}, {`"$"0`, 5, "5"},
		{"#,##0;(#,##0);-", -1200, "-1200"}, {"#,##0;(#,##0);-", 0, "0"}, {"0.00E+00", 123000000000, "123000000000"},
		{"0%", 0.256, "25.6%"}, {"0.0,,", 2500000, "2500000"}, {";;;", 4, "4"},
		{"m/d/yy", 45672, "2025-01-15"}, {"d.m.yy h:mm", 45672.5, "2025-01-15 12:00"},
		{"h:mm AM/PM", 0.75, "18:00"}, {"[h]:mm", 1.5, "36:00"},
	} {
		if got := Parse(c.code).Stored(c.value, false, Parse(c.code).Number(c.value, false)); got != c.want {
			t.Errorf("%v as %s: %s, want %s", c.value, c.code, got, c.want)
		}
	}
}
