package weburl_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"airlock/conformance/testkit"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

type wptCase struct {
	Input, Base, Output                string
	Failure                            bool
	Href, Protocol, Username, Password string
	Hostname, Pathname                 string
}

func wptCases(t *testing.T, name string, count int) (cases []wptCase) {
	var entries []json.RawMessage
	if err := json.Unmarshal(testkit.Data(t, "wpt-url/"+name), &entries); err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if bytes.HasPrefix(entry, []byte(`"`)) { // a comment
			continue
		}
		var c wptCase
		if err := json.Unmarshal(entry, &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	if len(cases) != count {
		t.Fatalf("%s has %d cases, want %d", name, len(cases), count)
	}
	return cases
}

// parseAgainst takes the way of a redirect where the base is a URL that Airlock could have fetched.
func parseAgainst(base, input string) (*weburl.URL, error) {
	if base == "" {
		return weburl.Parse(input)
	}
	if from, err := weburl.Parse(base); err == nil {
		return from.Join(input)
	}
	absolute, _ := weburl.Resolve(base, input)
	return weburl.Parse(absolute)
}

func (c wptCase) passes() (got string, ok bool) {
	u, err := parseAgainst(c.Base, c.Input)
	switch {
	case err == nil:
		// An empty fragment is never sent and names no section, so it is not kept.
		return u.Href(), u.Href() == strings.TrimSuffix(c.Href, "#") && u.Host == c.Hostname && u.Path == c.Pathname
	case c.Failure || c.Protocol != "http:" && c.Protocol != "https:":
		return err.Error(), fault.Is(err, fault.InvalidURL)
	}
	return err.Error(), c.Username+c.Password != "" && fault.Is(err, fault.BlockedURL)
}

// The known differences from the standard, all in the IDNA step of the URL library. A refusal reaches
// no host, and Chrome is only ever given the ASCII form, so none lets two parsers disagree on a request.
const (
	badPunycode = "refused: the xn-- label decodes to no valid name, which the standard has since come to tolerate"
	composed    = "refused: =, < and > are forbidden before the combining stroke can join them"
	oldTables   = "the library maps by the tables of Unicode 15.0, and 15.1 or 16 changed this character"
)

var exceptions = map[string]string{
	"http://a.b.c.xn--pokxncvks": badPunycode, "http://a.b.c.XN--pokxncvks": badPunycode, "http://a.b.c.Xn--pokxncvks": badPunycode,
	"http://10.0.0.xn--pokxncvks": badPunycode, "http://10.0.0.XN--pokxncvks": badPunycode, "http://10.0.0.xN--pokxncvks": badPunycode,
	"https://xn--/": badPunycode, "xn--a": badPunycode, "xn--a.xn--zca": badPunycode, "xn--ls8h=": badPunycode,
	"xn--1ug.example": badPunycode, "xn--a-yoc": badPunycode, "xn--zn7c.com": badPunycode, "xn--0.com": badPunycode,

	"=\u0338": composed, "<\u0338": composed, ">\u0338": composed,
	"=\u00ad\u0338": composed, "<\u00ad\u0338": composed, ">\u00ad\u0338": composed,

	"look\u180eout.net": oldTables, "look\u206bout.net": oldTables, "\u04c0.com": oldTables, "\U0002f868.com": oldTables,
	"\u2183.com": oldTables, "\u1e9e.com": oldTables, "\u1e9e.foo.com": oldTables,
}

// isExcepted holds an exception to its reason. A newer Go brings newer tables, so one may also pass.
func isExcepted(input string, refused bool) bool {
	reason, listed := exceptions[input]
	return listed && (refused || reason == oldTables)
}

// Every case counts: one of another scheme must be refused, as must one with credentials.
func TestWebPlatformURLs(t *testing.T) {
	for _, c := range wptCases(t, "urltestdata.json", 891) {
		if got, ok := c.passes(); !ok && !isExcepted(c.Input, strings.HasPrefix(got, string(fault.InvalidURL))) {
			t.Errorf("%+q against %q gives %q, want %q", c.Input, c.Base, got, c.Href)
		}
	}
}

func TestWebPlatformHostNames(t *testing.T) {
	for _, c := range wptCases(t, "toascii.json", 87) {
		var got string
		if u, err := weburl.Parse("https://" + c.Input + "/x"); err == nil {
			got = u.Host
		}
		if got != c.Output && !isExcepted(c.Input, got == "") {
			t.Errorf("%+q gives %q, want %q", c.Input, got, c.Output)
		}
	}
}
