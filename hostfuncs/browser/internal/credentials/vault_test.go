package credentials

import (
	"encoding/json"
	"strings"
	"testing"

	"airlock/hostfuncs/browser/internal/writes"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/weburl"
)

const cookie, numericToken = "q8Zr4kT1x9Lm2Wv7", "8816402257319045"

func FuzzMasking(f *testing.F) {
	f.Add(`{"id":` + numericToken + `,"` + cookie + `":["a` + cookie + `", -` + numericToken + `.5]}`)
	f.Add(`["\u00718Zr4kT1x9Lm2Wv7", 1e` + numericToken + `]`)
	f.Add(cookie[:4] + "\xf3" + cookie[4:])
	f.Add("<p>" + cookie + cookie[:9])
	f.Fuzz(func(t *testing.T, body string) {
		var vault Vault
		vault.AddHeaders(map[string]string{"cookie": "sid=" + cookie, "x-token": numericToken})
		masked := vault.ScrubBody(body, false)
		if strings.Contains(masked+" "+vault.Clip(body, 100), cookie) || strings.Contains(masked, numericToken) {
			t.Errorf("a secret is left in %q", masked)
		}
		if strings.HasPrefix(body, "{") && json.Valid([]byte(body)) && !json.Valid([]byte(masked)) {
			t.Errorf("%q is no longer JSON: %q", body, masked)
		}
	})
}

// FuzzLocating has a page send and store what it likes. No record may hold the cookie.
func FuzzLocating(f *testing.F) {
	f.Add("/a?key="+cookie, "x-csrf-token", "Bearer "+cookie, "csrf")
	f.Add("/"+cookie, cookie, "token="+cookie, cookie)
	f.Fuzz(func(t *testing.T, path, header, value, key string) {
		u, err := weburl.Parse("https://app.test/" + path)
		if err != nil {
			t.Skip()
		}
		var vault Vault
		var locator Locator
		spots := append(CookieSpots("sid", cookie), Spot{TokenSource: abi.TokenSource{Kind: abi.SourceMeta, Key: key, Page: u.Href()}, Value: value})
		vault.AddSpots(spots, nil)
		locator.Saw(spots)
		headers := map[string]string{header: value, "content-type": writes.FormType}
		locator.Sent(writes.Request{Request: effect.Request{Method: "POST", URL: u, Headers: headers, Body: value}})
		tokens := Merge(&vault, abi.Site{Origin: u.Origin()}, u.Href(), locator.Locate(&vault, nil))
		if record, _ := json.Marshal(tokens); strings.Contains(string(record), cookie) {
			t.Errorf("the record is %s", record)
		}
	})
}

func TestAFullVaultHandsNothingOver(t *testing.T) {
	var vault Vault
	for i := 0; vault.Check() == nil; i++ {
		if i > 2*maxSecretBytes/MaxTokenBytes {
			t.Fatal("the vault has no limit")
		}
		vault.Add(strings.Repeat("a", MaxTokenBytes) + strings.Repeat("b", i))
	}
}
