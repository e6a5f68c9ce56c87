package schema_test

import (
	"testing"

	"airlock/host/internal/schema"
)

func TestCheck(t *testing.T) {
	arguments := schema.Object(schema.Fields{
		"url": schema.String(""), "format?": schema.String("", "a", "b"), "count?": schema.Integer("", 1), "flag?": schema.Boolean(""),
		"list?": schema.List("", schema.Object(schema.Fields{"id": schema.Any("any")})), "map?": schema.Map(""),
		"allowWrite?": schema.Boolean(""), "text?": schema.String(""), "body?": schema.Any("any"),
		"either?": schema.OneOf("", schema.List("", schema.Map("")), schema.String("")),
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
		`{"url":"u","count":"x"}`:          "count must be a whole number of at least 1",
		`{"url":"u","flag":"maybe"}`:       "flag must be true or false",
		`{"url":"u","map":"a=b"}`:          "map must be an object",
		`{"url":"u","list":{}}`:            "list must be a list",
		`{"url":"u","list":[{"id":1},{}]}`: "list[1].id is missing",

		`{"url":"u","map":"{\"id\":5}","list":" [{\"id\":1}]"}`:                  `{"list":[{"id":1}],"map":{"id":5},"url":"u"}`,
		`{"url":"u","count":"20","flag":"true","text":3}`:                        `{"count":20,"flag":true,"text":"3","url":"u"}`,
		`{"url":"u","format":"","count":"","map":"","text":""}`:                  `{"text":"","url":"u"}`,
		`{"url":"5.0","map":{"z":5.0,"a":[-10.00,1.05,1.50,1.0e3,100,"\"2.0"]}}`: `{"map":{"z":5,"a":[-10,1.05,1.50,1.0e3,100,"\"2.0"]},"url":"5.0"}`,
		`{"url":"u","map":{"id":725600000000000123.0}}`:                          `{"map":{"id":725600000000000123},"url":"u"}`,
		`{"url":"u","either":"[{\"action\":\"click\"}]"}`:                        `{"either":[{"action":"click"}],"url":"u"}`,
		`{"url":"u","either":"[name=q]"}`:                                        `{"either":"[name=q]","url":"u"}`,
		`{"url":"u","body":"{ \"a\": 5.0 }"}`:                                    `{"body":"{ \"a\": 5.0 }","url":"u"}`,
		`{"url":"u","body":7}`:                                                   `{"body":7,"url":"u"}`,
		`"{\"url\":\"u\"}"`:                                                      `{"url":"u"}`,
		`{"url":"u","either":7}`:                                                 "either must be a list",
		`{"url":"u","allowWrite":"true"}`:                                        "allowWrite must be true or false",
		`{"url":"u","allowWrite":1}`:                                             "allowWrite must be true or false",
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
