package numfmt

// Builtin returns the code of a format that a workbook names only by its number (ECMA-376, 18.8.30).
// The currency of 5 to 8, 42 and 44 is the reader's own, so none is shown.
func Builtin(id int) string {
	codes := [...]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00",
		5: "#,##0;(#,##0)", 6: "#,##0;(#,##0)", 7: "#,##0.00;(#,##0.00)", 8: "#,##0.00;(#,##0.00)",
		9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
		14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy",
		18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm",
		32: "h:mm", 33: "h:mm:ss",
		37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)",
		41: "#,##0;(#,##0);-", 42: "#,##0;(#,##0);-", 43: "#,##0.00;(#,##0.00);-", 44: "#,##0.00;(#,##0.00);-",
		45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 49: "@",
	}
	switch {
	case id == 34, id == 35, id == 55, id == 56: // a time in Chinese, and a date in Japanese and Korean
		return "yyyy-mm-dd h:mm:ss"
	case 27 <= id && id <= 31, id == 36, 50 <= id && id <= 58: // dates, whose form differs between those languages
		return "yyyy-mm-dd"
	case 0 <= id && id < len(codes):
		return codes[id]
	}
	return ""
}
