package mask

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"airlock/shared/abi"
	"airlock/shared/secret"
)

const cookie, numericToken = "q8Zr4kT1x9Lm2Wv7", "8816402257319045"

func signedIn() *Vault {
	var vault Vault
	vault.AddHeaders(map[string]string{"cookie": "sid=" + cookie + "; session=k7x2m9q; lang=en-US", "x-token": numericToken})
	return &vault
}

func TestANewFieldIsMaskedWithNoOtherChange(t *testing.T) {
	type inner struct{ Added string }
	type result struct {
		abi.Result
		Added   string
		List    []string
		Pair    [1]string
		ByName  map[string][]inner
		Pointer *inner
		Any     any
		Bytes   []byte
	}
	text := "it is " + cookie
	original := &result{
		Result: abi.Result{Capture: &abi.Capture{Title: text}}, Added: text, List: []string{text}, Pair: [1]string{text},
		ByName: map[string][]inner{text: {{text}}}, Pointer: &inner{text}, Any: inner{text}, Bytes: []byte(text),
	}
	masked := string(abi.Encode(Message(signedIn(), original)))
	if strings.Contains(masked, cookie) || strings.Count(masked, "it is "+secret.Mask) != 9 {
		t.Errorf("the guest gets %q", masked)
	}
	if strings.Count(string(abi.Encode(original)), cookie) != 9 {
		t.Error("the host's own copy was changed")
	}
}

func TestWhatIsMasked(t *testing.T) {
	for text, want := range map[string]string{
		"your session is k7x2m9q.": "your session is [redacted].",
		"xk7x2m9q in en-US":        "xk7x2m9q in en-US",
		"cut at " + cookie[:9]:     "cut at ",
	} {
		if got := Message(signedIn(), abi.Answer{Body: text, Cut: true}).Body; got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	long := strings.Repeat("x", maxText-9) + cookie + "more"
	if got := Message(signedIn(), abi.Answer{URL: long, Body: long}); len(got.URL) != maxText || strings.Contains(got.URL, "q8Z") || !strings.HasSuffix(got.Body, "more") {
		t.Errorf("the URL ends in %q, and the body in %q", got.URL[maxText-20:], got.Body[maxText-20:])
	}
}

func FuzzMasking(f *testing.F) {
	f.Add(`{"id":` + numericToken + `,"` + cookie + `":["a` + cookie + `", -` + numericToken + `.5]}`)
	f.Add(`["\u00718Zr4kT1x9Lm2Wv7", 1e` + numericToken + `]`)
	f.Add(cookie[:4] + "\xf3" + cookie[4:])
	f.Add("<p>" + cookie + cookie[:9])
	f.Fuzz(func(t *testing.T, body string) {
		masked := Message(signedIn(), abi.Answer{Body: body}).Body
		if strings.Contains(masked, cookie) || strings.Contains(masked, numericToken) {
			t.Errorf("a secret is left in %q", masked)
		}
		if strings.HasPrefix(body, "{") && json.Valid([]byte(body)) && !json.Valid([]byte(masked)) {
			t.Errorf("%q is no longer JSON: %q", body, masked)
		}
	})
}

func TestAFullVaultHandsNothingOver(t *testing.T) {
	var vault Vault
	for i := 0; vault.Check() == nil; i++ {
		if i > maxSecretBytes>>10 {
			t.Fatal("the vault has no limit")
		}
		vault.Add(fmt.Sprint(i, strings.Repeat("a", 1<<10)))
	}
}
