package credentials

import (
	"encoding/json"
	"strings"
	"testing"

	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/browser/internal/mask"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/weburl"
)

const cookie = "q8Zr4kT1x9Lm2Wv7"

// FuzzLocating has a page send and store what it likes. No record may hold the cookie.
func FuzzLocating(f *testing.F) {
	f.Add("/a?key="+cookie, "x-csrf-token", "Bearer "+cookie, "csrf")
	f.Add("/"+cookie, cookie, "token="+cookie, cookie)
	f.Fuzz(func(t *testing.T, path, header, value, key string) {
		u, err := weburl.Parse("https://app.test/" + path)
		if err != nil {
			t.Skip()
		}
		var vault mask.Vault
		var locator Locator
		spots := append(CookieSpots("sid", cookie), Spot{TokenSource: abi.TokenSource{Kind: abi.SourceMeta, Key: key, Page: u.Href()}, Value: value})
		Hide(&vault, spots, nil)
		locator.Saw(spots)
		headers := map[string]string{header: value, "content-type": gate.FormType}
		locator.Sent(gate.Request{Request: effect.Request{Method: "POST", URL: u, Headers: headers, Body: value}}, true)
		tokens := Merge(&vault, abi.Site{Origin: u.Origin()}, u.Href(), locator.Locate(&vault, nil))
		if record, _ := json.Marshal(tokens); strings.Contains(string(record), cookie) {
			t.Errorf("the record is %s", record)
		}
	})
}

func TestAReturnAddressIsNoToken(t *testing.T) {
	for value, want := range map[string]bool{
		cookie: true, "a/" + cookie + "==": true, "/sql?check=" + cookie: false, "index.php?route=/sql&check=" + cookie: false,
	} {
		if IsTokenField("goto", value, "http://app.test/") != want {
			t.Errorf("%s: want %t", value, want)
		}
	}
}
