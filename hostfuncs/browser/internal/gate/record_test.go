package gate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"airlock/shared/effect"
	"airlock/shared/weburl"
)

func request(t testing.TB, method, path, contentType, body string) Request {
	t.Helper()
	u, err := weburl.Parse("https://app.test" + path)
	if err != nil {
		t.Skip(err)
	}
	r := Request{Request: effect.Request{Method: method, URL: u, Headers: map[string]string{"content-type": contentType}}}
	r.SetBody([]byte(body), true)
	return r
}

func TestHistory(t *testing.T) {
	mark := func(line string) Mark {
		parts := strings.SplitN(line+" ", " ", 3)
		return MarkOf(request(t, parts[0], parts[1], "application/json", parts[2]))
	}
	for name, test := range map[string]struct {
		loaded, held, later string
		want                bool
	}{
		"the same":             {"", "DELETE /items/7", "DELETE /items/7", true},
		"another id and body":  {"", `POST /items/7 {"at":1}`, `POST /items/8?t=2 {"at":2}`, true},
		"another route":        {"", "POST /items/7", "POST /users/7", false},
		"another operation":    {"", `POST /rpc {"method":"drop"}`, `POST /rpc {"method":"list"}`, false},
		"a load's, same body":  {`POST /api {"a":"list"}`, `POST /api {"a":"drop"}`, `POST /api?t=2 { "a": "drop" }`, true},
		"a load's, new token":  {`POST /api {"a":"list"}`, `POST /api {"a":"drop","token":"1"}`, `POST /api {"a":"drop","token":"2"}`, true},
		"a load's, other body": {`POST /api {"a":"list"}`, `POST /api {"a":"drop"}`, `POST /api {"a":"list"}`, false},
	} {
		path := filepath.Join(t.TempDir(), "held")
		first, err := OpenRecord(path)
		if err == nil && test.loaded != "" {
			err = first.Loaded(mark(test.loaded))
		}
		if err != nil || first.Held(mark(test.held)) != nil {
			t.Fatal(name, err)
		}
		if next, err := OpenRecord(path); err != nil || next.Has(mark(test.later)) != test.want {
			t.Errorf("%s: want %t in another process (%v)", name, test.want, err)
		}
		if stored, _ := os.ReadFile(path); strings.Contains(string(stored), "drop") || strings.Contains(string(stored), "items") {
			t.Errorf("%s: the record holds a value: %s", name, stored)
		}
	}
}
