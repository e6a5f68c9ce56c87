package input_test

import (
	"fmt"
	"strings"
	"testing"

	"airlock/guest/internal/input"
)

func read(content string) string {
	names := []string{"Name", "Zip code"}
	table, err := input.FromText([]byte(content), names)
	if err == nil {
		err = table.Use(names)
	}
	if err != nil {
		return err.Error()
	}
	var rows []string
	for _, row := range table.Rows {
		rows = append(rows, fmt.Sprint(row.Number, " ", row.Item.Get("Name").Scalar(), " ", row.Item.Get("Zip code").Scalar()))
	}
	return strings.Join(rows, "; ")
}

func TestAFileIsReadAsPeopleSaveItOrRefusedByRow(t *testing.T) {
	for content, want := range map[string]string{
		"Name,Zip code\nAnn,007\nBo,12345678901234567890\n":                                              "2 Ann 007; 3 Bo 12345678901234567890",
		"\ufeffZIP_CODE;name\r\n007;Ann\r\n;\r\n\r\n1,5;Bo\r\n":                                          "2 Ann 007; 5 Bo 1,5",
		"Staff,as of,today\n\nName,Zip code\n\"A\nB\",1\nBo,=\"01\"\n":                                   "4 A\nB 1; 5 Bo 01",
		"\xff\xfeN\x00a\x00m\x00e\x00\t\x00Z\x00i\x00p\x00c\x00o\x00d\x00e\x00\n\x00\xe9\x00\t\x001\x00": "2 é 1",
		"Name,Zip code\n,$\nAnn,1\n```":                                                                  "3 Ann 1",
		"Name,Zip code\n\x1b[32mAnn,1":                                                                   `row 2, column "Name" holds a control character`,
		"Name,Zip code\nAnn\n":                                                                           "2 Ann ",
		"{\"name\":\"Ann\",\"zipCode\":12345678901234567890}\n\n{\"Name\":\"Bo\",\"Zip code\":\"007\"}":  "1 Ann 12345678901234567890; 3 Bo 007",

		"Name,Zip code\nAnn,1.23457E+15\n":           `row 2, column "Zip code" holds 1.23457E+15`,
		"Name,Zip code\nAnn,1\nLee, Bo,2\n":          "row 3 of the input has 3 cells",
		"Name,Zip code\nAnn,\"1\nBo,2\n":             "not closed, in the row that starts at line 2",
		"Name,Zip\nAnn,1\n":                          `no column "Zip code"; it has: Name, Zip`,
		"Name,Zip code,Name\nAnn,1,Bo\n":             `2 columns named "Name"`,
		"Name,Zip code\nAnn,1\nBo,2\nTotal,3\n":      "row 4 of the input looks like a total",
		"Name,Zip code\n":                            "no rows",
		"Name,Zip code\nRen\xe9,1\n":                 "CSV UTF-8",
		"{\"Name\":\"Ann\",\"Zip code\":1}\n{\"Na":   "row 2 of the input is not one whole JSON object",
		"{\"Name\":\"A\",\"Zip code\":1}\n{\"a\":1}": `row 2 of the input has no column "Name"`,
	} {
		if got := read(content); got != want && (!strings.HasPrefix(got, "INVALID_ARGS") || !strings.Contains(got, want)) {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}
