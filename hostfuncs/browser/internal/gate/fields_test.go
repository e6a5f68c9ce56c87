package gate

import (
	"fmt"
	"slices"
	"testing"

	"airlock/shared/effect"
)

const multipartBody = "--b\r\nContent-Disposition: form-data; name=name\r\n\r\n张伟\r\n" +
	"--b\r\nContent-Disposition: form-data; name=photo; filename=me.png\r\n\r\n\xff\r\n--b--\r\n"

var bodies = []struct{ contentType, body, want string }{
	{FormType, "name=%E5%BC%A0%E4%BC%9F&bad=%zz&empty", "[{name 张伟} {bad %zz} {empty }]"},
	{MultipartType + "; boundary=b", multipartBody, "[{name 张伟}]"},
	{"application/json", `{"a":{"b":[1,"1",{}]},"a":null}`, `[{a.b.0 1} {a.b.1 "1"} {a.b.2 {}} {a null}]`},
	{"application/json", `{"a":1} and more`, `[{body {"a":1} and more}]`},
	{"application/json", `{"query":"query A { a }"}`, "[{query query A { a }}]"},
	{"text/plain", "a=1", "[{body a=1}]"},
}

func TestBodyFields(t *testing.T) {
	for _, test := range bodies {
		if got := fmt.Sprint(request(t, "POST", "/", test.contentType, test.body).BodyFields()); got != test.want {
			t.Errorf("%q: got %s, want %s", test.body, got, test.want)
		}
	}
}

func FuzzBody(f *testing.F) {
	for _, test := range bodies {
		f.Add("/a/1?b=c", test.contentType, test.body)
	}
	f.Fuzz(func(t *testing.T, path, contentType, body string) {
		r := request(t, "POST", path, contentType, body)
		fields := r.BodyFields()
		Unnest(fields)
		effect.Rules{}.Learn(r.Request).Classify(r.Request)
		if len(fields) > maxFields || MarkOf(r).Route == "" {
			t.Fatalf("%d fields, marked %v", len(fields), MarkOf(r))
		}
		if again := Decode(Encode(fields)); !slices.Equal(again, fields) {
			t.Errorf("%q came back as %q", fields, again)
		}
	})
}
