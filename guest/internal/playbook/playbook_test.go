package playbook_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/guest/internal/openapi"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const origin = "https://app.test"

// The fixtures are files that users have. They must never be edited to make a test pass.
func fixture(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func open(text string) (*playbook.Playbook, error) {
	return playbook.Open(abi.File{Name: "app.json", Content: []byte(text)}, origin)
}

// rewrite returns the file after the updates.
func rewrite(t rapid.TB, text string, updates ...playbook.Update) string {
	t.Helper()
	p, err := open(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, update := range updates {
		p.Apply(update)
	}
	if text, err = p.Encode(); err != nil {
		t.Fatal(err)
	}
	return text
}

func TestVersion1OpensWholeHoweverItWasSaved(t *testing.T) {
	for _, name := range []string{"version1.json", "version1-minimal.json"} {
		clean := fixture(t, name)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), wide} {
			if got := rewrite(t, saved); got != clean {
				t.Errorf("%s came back as\n%s", name, got)
			}
		}
	}
}

func TestAFileThatCannotBeReadSaysWhy(t *testing.T) {
	const head = `{"format":"airlock-playbook","version":1,"site":"https://app.test",`
	for text, want := range map[string]string{
		`{"format":"airlock-playbook","version":"1"}`: "/version has the wrong type",
		" \n": "it is empty",
		"{\r\n  \"名\": 1,\r\n  \"名前\": oops\r\n}":    "line 3, column 9",
		head + "\n\"endpoints\":[{},]}":              "line 2, column 1",
		head + "\n\"site\":\"again\"}":               "line 2, column 1: duplicate",
		head + "\n\"notes\":\"caf\xe9\"}":            "UTF-8",
		head + `"endpoints":[`:                       "line 1",
		head + "\n" + `"endpoints":[{"query":"a"}]}`: "line 2, column 23: /endpoints/0/query",
		head + `"endpoints":[null]}`:                 "endpoint number 1",
		head + `"endpoints":[{"id":"items"}]}`:       "endpoint number 1",
		`{"site":"https://app.test","endpoints":{}}`: "another program",
		`[]`: "another program",
		`{"endpoints":7,"format":"airlock-playbook","version":2}`:           "version 2",
		`{"format":"airlock-playbook","version":1,"site":"https://b.test"}`: "describes https://b.test",
	} {
		if _, err := open(text); !fault.Is(err, fault.PlaybookInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestHandEditsSurviveAPass(t *testing.T) {
	const edited = `{"format":"airlock-playbook","version":1,"site":"HTTPS://App.test:443/","notes":"mine","x-top":{"b":12345678901234567890,"a":1},
		"tokens":[{"name":"t","source":{"kind":"app"},"x-token":1}],
		"endpoints":[{"id":"GET /by/hand Op"},{"id":"GET /u/{userId}","x-endpoint":true,"headers":{"accept":"text/csv"},
		"params":[{"name":"n","in":"query","default":500,"x-param":1}],"response":{"x-response":1}}]}`
	seen := &playbook.Endpoint{
		ID: "GET /u/{id}", Method: "GET", Origin: origin, Path: "/u/{id}", Auth: "cookie", Headers: map[string]string{"accept": "*/*"},
		Params:   []playbook.Param{{Name: "id", In: "path"}, {Name: "n", In: "query", Default: tree.Text("5")}},
		Response: &playbook.Response{Shape: []byte(`"string"`)}, LastWorked: "2026",
	}
	got, _ := tree.Parse(rewrite(t, edited, playbook.Update{Endpoints: []*playbook.Endpoint{seen}}))
	for path, want := range map[string]string{
		"site": `"https://app.test"`, "notes": `"mine"`, "x-top": `{"b":12345678901234567890,"a":1}`, "tokens[0].x-token": "1",
		"endpoints[].path": `["/by/hand","/u/{userId}"]`, "endpoints[0].operation": `"Op"`, "endpoints[1].x-endpoint": "true",
		"endpoints[1].auth": `"cookie"`, "endpoints[1].headers.accept": `"text/csv"`, "endpoints[1].response": `{"shape":"string","x-response":1}`,
		"endpoints[1].params": `[{"name":"n","in":"query","default":500,"x-param":1}]`,
	} {
		if got.At(path).String() != want {
			t.Errorf("%s is %s, want %s", path, got.At(path), want)
		}
	}
}

func update(t *rapid.T) playbook.Update {
	pick := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "pick") }
	u := playbook.Update{At: pick("2026-02", "2026-03"), Note: &playbook.Note{Text: pick("a", "b")}}
	for _, path := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"/a", "/b/{id}", "/api/items", "/events"}), rapid.ID).Draw(t, "paths") {
		key := pick("x", "y", "page")
		u.Endpoints = append(u.Endpoints, &playbook.Endpoint{
			ID: "GET " + path, Method: "GET", Origin: origin, Path: path, Auth: pick("none", "cookie"), LastSeen: u.At, LastWorked: pick("", u.At),
			Query: []string{key}, Params: []playbook.Param{{Name: key, In: "query", Default: tree.Text(pick("1", "2"))}},
			Response: &playbook.Response{Shape: []byte(pick(`"null"`, `["string"]`, `{"a":"integer"}`, `{"a?":"number","b":[]}`, `{"*":"string"}`))},
		})
		u.Controls = append(u.Controls, playbook.Control{Role: "button", Name: pick("Save", "Next")})
	}
	return u
}

// facts lists what a union must keep.
func facts(t *rapid.T, text string) (all []string) {
	p, err := open(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range p.Endpoints {
		for _, fact := range slices.Concat([]string{""}, e.Query, playbook.Lines(e.Notes)) {
			all = append(all, e.ID+" "+fact)
		}
	}
	for _, c := range p.Controls {
		all = append(all, c.Name)
	}
	return slices.Compact(slices.Sorted(slices.Values(append(all, playbook.Lines(p.Notes)...))))
}

func TestMergingIsAnIdempotentUnion(t *testing.T) {
	base := fixture(t, "version1.json")
	testkit.Check(t, func(t *rapid.T) {
		a, b := update(t), update(t)
		once := rewrite(t, base, a)
		if twice := rewrite(t, once, a); twice != once {
			t.Fatalf("applied again, the update turned\n%s\ninto\n%s", once, twice)
		}
		union := slices.Compact(slices.Sorted(slices.Values(slices.Concat(facts(t, base), facts(t, once), facts(t, rewrite(t, base, b))))))
		for _, merged := range []string{rewrite(t, once, b), rewrite(t, base, b, a)} {
			if got := facts(t, merged); !slices.Equal(got, union) {
				t.Fatalf("got %q, want %q", got, union)
			}
		}
	})
}

func FuzzOpen(f *testing.F) {
	f.Add(fixture(f, "version1.json"))
	f.Add(fixture(f, "version1-minimal.json"))
	f.Add(fmt.Sprintf(`{"format":%q,"version":1,"site":%q,"endpoints":[{"id":"GET /{}/{a}{a}/{"}]}`, playbook.Format, origin))
	f.Fuzz(func(t *testing.T, text string) {
		p, err := open(text)
		if err != nil {
			if !fault.Is(err, fault.PlaybookInvalid) {
				t.Fatal(err)
			}
			return
		}
		if _, err := openapi.Export(p); err != nil {
			t.Fatal(err)
		}
		if once := rewrite(t, text); rewrite(t, once) != once {
			t.Fatalf("writing is not stable:\n%s", once)
		}
	})
}
