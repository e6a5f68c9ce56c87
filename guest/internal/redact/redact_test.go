package redact_test

import (
	"fmt"
	"strings"
	"testing"

	"airlock/guest/internal/redact"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
)

func TestSecretsAreMasked(t *testing.T) {
	for _, text := range []string{
		`{"gui":{"apiKey":"MARKER"}}`, `{"passwords":["MARKER"]}`, `[{"name":"client_secret","value":"MARKER"}]`,
		`{"credentials":{"blob":"MARKERMARKERMARKER"}}`, `{"key":"MARKERa8Xk29fLq0Zp7Tw3"}`,
		`"postgres://app:MARKER@db/x"`, `"/back#access_token=MARKER&a=1"`, `"<apikey>MARKER</apikey>"`, `"password: MARKER123"`,
		`"{\"token\": \"MARKER\"}"`, `"**API key**: MARKER123"`, `"sent Bearer MARKERMARKERMARKER"`, `"$2a$10$MARKER/MARKERMARKER"`,
		`"eyJhbGciOiJIUzI1NiJ9.e30.MARKER"`, `"ghp_a8Xk29fLq0Zp7Tw3MARKER"`, `"-----BEGIN PRIVATE KEY-----\nMARKER"`,
	} {
		value, _ := tree.Parse(text)
		if got := redact.Value(value).String(); strings.Contains(got, "MARKER") || !strings.Contains(got, "[redacted]") {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestOrdinaryDataIsSpared(t *testing.T) {
	for _, text := range []string{
		`{"id":"507f1f77bcf86cd799439011","nextPageToken":"eyJvZmZzZXQiOjIwfQ","key":"PROJ-1"}`,
		`{"password":"","hasPassword":true,"auth":{"type":"basic"},"author":"Ann"}`,
		`"http://host:8080/a@b?page=2"`, `"https://corp.auth:8443/api/users"`, `"Password: must be long"`, `"sk-learn-is-a-python-library"`, `"a > b: c = d, e:"`,
	} {
		if value, _ := tree.Parse(text); redact.Value(value).String() != text {
			t.Errorf("%s became %s", text, redact.Value(value))
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add(`a://b:c@d token="x" <secret>y PRIVATE KEY----- Bearer $2a$`)
	f.Fuzz(func(t *testing.T, text string) {
		if got := redact.Text(text); got != text && !strings.Contains(got, "[redacted]") {
			t.Errorf("%q became %q", text, got)
		}
	})
}

func TestANewFieldOfAMessageIsMasked(t *testing.T) {
	const text = "see /a?token=MARKER"
	type inner struct{ Later string }
	message := struct {
		abi.Result
		Plain   string
		List    []inner
		Pointer *inner
		ByName  map[string]inner
	}{abi.Result{Answer: &abi.Answer{URL: text}}, text, []inner{{text}}, &inner{text}, map[string]inner{"a": {text}}}
	redact.Message(&message)
	if got := fmt.Sprint(message, *message.Answer, *message.Pointer); strings.Count(got, "token=[redacted]") != 5 {
		t.Errorf("got %s", got)
	}
}
