package secret_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/shared/secret"
)

func TestNamed(t *testing.T) {
	for want, names := range map[bool]string{
		true: "apiKey API_KEY x-api-key password user[passwd] client_secret Authorization X-CSRF-Token _xsrf authenticity_token accessToken " +
			"refresh_token token _wpnonce PHPSESSID connect.sid X-Amz-Signature X-Transmission-Session-Id next-auth.session-token page_access_token " +
			"psk otp_seed PIN recovery_codes 密码 Passwort",
		false: "id key name author authors passenger compass design sessions tokenCount maxTokens pageToken nextPageToken next_token $skiptoken 123 " +
			"pinned spin tokens_used secretary seed",
	} {
		for name := range strings.FieldsSeq(names) {
			if secret.Named(name) != want {
				t.Errorf("%s: want %t", name, want)
			}
		}
	}
}

func TestOpaque(t *testing.T) {
	for value, want := range map[string]bool{
		"Bearer eyJhbGciOiJIUzI1NiJ9.e30.x": true, "9f86d081884c7d659a2feaa0c55ad015": true, "550e8400-e29b-41d4-a716-446655440000": true,
		"": false, "a1B2c3": false, "internationalization": false, "GetOrdersByCustomerName": false, "2024-01-15T10:30:00Z": false,
		"12345678901234567890": false, "application/x-www-form-urlencoded": false,
	} {
		if secret.Opaque(value) != want {
			t.Errorf("%q: want %t", value, want)
		}
	}
}

func TestScrub(t *testing.T) {
	var set secret.Set
	set.Add("Bearer ab/cd+ef=gh")
	set.Add("two words")
	set.Add("short")
	set.AddCookie("sid", "s%3Aj9Kq.x7Lm")
	set.AddCookie("prefs", `"a=1&b=<2>"`)
	set.AddCookie("session", "plainword")
	set.AddCookie("sort", "ascending")
	set.AddCookie("lang", "en")
	for text, want := range map[string]string{
		"Authorization: Bearer ab/cd+ef=gh.":      "Authorization: #.",
		"ab/cd+ef=gh,ab/cd+ef=gh":                 "#,#",
		"?t=ab%2Fcd%2bef%3Dgh&x=%41":              "?t=#&x=%41",
		"?next=%2F%3Ft%3Dab%252Fcd%252Bef%253Dgh": "?next=%2F%3Ft%3D#",
		"100%ab%2Fcd%2Bef%3Dgh":                   "100%#",
		`{"t":"ab\/cd\u002Bef=gh"}`:               `{"t":"#"}`,
		"q=two+words":                             "q=#",
		"s:j9Kq.x7Lm s%3Aj9Kq.x7Lm":               "# #",
		`a=1&amp;b=<2> a=1\u0026b=\u003c2\u003e`:  "# #",
		"plainword":                               "#",
		"short, ascending, en, 100%, \\u00":       "short, ascending, en, 100%, \\u00",
	} {
		if got := set.Scrub(text); got != strings.ReplaceAll(want, "#", secret.Mask) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestOverlappingSecretsLeaveNoPart(t *testing.T) {
	var set secret.Set
	set.Add("AAAA1111BBBB")
	set.Add("1111BBBB2222")
	if got := set.Scrub("<AAAA1111BBBB2222>"); got != "<"+secret.Mask+">" {
		t.Error(got)
	}
}

func TestACutTextDropsTheStartOfASecret(t *testing.T) {
	const token = "Zm9v/YmFy+YmF6/cXV4=="
	var set secret.Set
	set.Add(token)
	for _, spelling := range []string{token, url.QueryEscape(token)} {
		for cut := secret.MinLength / 2; cut < len(spelling); cut++ {
			if got := set.DropOpenEnd(set.Scrub("the key: " + spelling[:cut])); got != "the key: " {
				t.Errorf("cut at %d: %q", cut, got)
			}
		}
	}
}

func TestNoSpellingOfASecretSurvives(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`K[!-$&-~]{7,40}`).Draw(t, "secret")
		var partly strings.Builder
		for i := range len(value) {
			fmt.Fprintf(&partly, rapid.SampledFrom([]string{"%c", "%%%02X", "%%%02x"}).Draw(t, "escape"), value[i])
		}
		quoted, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		var set secret.Set
		set.Add(value)
		around := rapid.StringMatching(`( |é|%41|%|\\u0041|\n){0,6} `).Draw(t, "around")
		for _, spelling := range []string{value, partly.String(), url.QueryEscape(partly.String()), url.PathEscape(value), string(quoted[1 : len(quoted)-1])} {
			if got := set.Scrub(around + spelling + " " + around); got != around+secret.Mask+" "+around {
				t.Fatalf("%q gives %q", spelling, got)
			}
		}
	})
}
