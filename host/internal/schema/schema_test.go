package schema_test

import (
	"testing"

	"airlock/host/internal/schema"
)

func TestCheck(t *testing.T) {
	arguments := schema.Object(schema.Fields{
		"url": schema.String(""), "format?": schema.String("", "a", "b"), "count?": schema.Integer("", 1), "flag?": schema.Boolean(""),
		"list?": schema.List("", schema.Object(schema.Fields{"id": schema.Any("any")})), "map?": schema.Map(""),
	})
	for given, want := range map[string]string{
		`{"url":"u","count":1e3,"flag":null}`:                `{"count":1000,"url":"u"}`,
		`{"url":"u","count":1e18}`:                           `{"count":2147483647,"url":"u"}`,
		`{"url":"u","map":{"id":9007199254740993,"a":null}}`: `{"map":{"id":9007199254740993,"a":null},"url":"u"}`,
		`null`:                             "url is missing",
		`{"url":null}`:                     "url is missing",
		`[]`:                               "the arguments must be an object",
		`{"url":1}`:                        "url must be a string",
		`{"url":"u","URL":"v"}`:            `"URL" is not an argument`,
		`{"url":"u","format":"c"}`:         "format must be one of a, b",
		`{"url":"u","count":0}`:            "count must be a whole number of at least 1",
		`{"url":"u","count":1.5}`:          "count must be a whole number of at least 1",
		`{"url":"u","count":"2"}`:          "count must be a whole number of at least 1",
		`{"url":"u","flag":"false"}`:       "flag must be true or false",
		`{"url":"u","map":"a=b"}`:          "map must be an object",
		`{"url":"u","list":{}}`:            "list must be a list",
		`{"url":"u","list":[{"id":1},{}]}`: "list[1].id is missing",
	} {
		checked, err := arguments.Check("", []byte(given))
		got := string(checked)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", given, got, want)
		}
	}
}
